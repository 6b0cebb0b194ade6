import pytest

from skillhub.skillformat import slugify, tool_key


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("  Bee_Keeper's  Log! ", "bee-keepers-log"),
        ("养蜂 日志", "养蜂-日志"),
        ("मधुमक्खी पालन", "मधुमक्खी-पालन"),
        ("Cafe\u0301 ＡＢ", "café-ab"),
        ("1️⃣ hive", "1-hive"),
        ("../hive", "hive"),
        ("b" * 63 + " hive", "b" * 63),
        ("🐝", ""),
    ],
)
def test_slugify(name: str, slug: str) -> None:
    assert slugify(name) == slugify(slug) == slug


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Hive-Weigh", "hive_weigh"),
        ("web-fetch", "http_fetch"),
        ("FETCH_WEB", "http_fetch"),
        ("read-url", "http_fetch"),
        ("search-web", "web_search"),
    ],
)
def test_tool_key(name: str, key: str) -> None:
    assert tool_key(name) == key
