from django.test import Client

from skillhub.chat import actions as chats
from skillhub.chat import history
from skillhub.library import actions as library

DESK = "---\nname: desk\ndescription: Books a desk.\nrequires-time-anchor: true\n---\nAsk for the floor."
FILES = {"SKILL.zh.md": "---\nname: 工位\ndescription: 预订工位。\n---\n先问楼层。".encode()}


def browse(user, language="", zone=None, path="/skills"):
    if zone is not None:
        user.client.cookies["skillhub_zone"] = zone
    page = user.client.get(path, headers={"Accept-Language": language}).text
    user.refresh_from_db()
    return page


def prompt_of(user):
    chat = chats.create_chat(actor=user)
    chats.send_message(chat, "/desk for tomorrow")
    return history.briefing(chat, chat.turns.get())[0]


def test_language_and_zone_follow_the_browser_until_they_are_chosen(ada):
    assert '<html lang="zh-hans">' in browse(ada, "zh-CN,zh;q=0.9,en;q=0.8", "Asia/Shanghai")
    assert (ada.language, ada.time_zone) == ("zh-cn", "Asia/Shanghai")

    ada.client.post("/account/locale", {"language": "en", "time_zone": "Europe/Berlin"})
    assert '<html lang="en">' in browse(ada, "zh-CN", "Asia/Tokyo")
    assert (ada.language, ada.time_zone) == ("en", "Europe/Berlin")

    ada.client.post("/account/locale", {"language": "", "time_zone": ""})
    assert '<html lang="en">' in browse(ada, "ja")
    assert (ada.language, ada.time_zone) == ("ja", "Asia/Tokyo")


def test_what_is_no_language_or_zone_changes_nothing(ada):
    for language, zone in [("*", "Mars/Olympus"), ("x" * 600, "../../etc/passwd"), ("<b>", "")]:
        browse(ada, language, zone)
    refusal = ada.client.post("/account/locale", {"language": "en", "time_zone": "Mars/Olympus"})
    assert "Mars/Olympus is not one of the available choices" in refusal.text
    ada.refresh_from_db()
    assert (ada.language, ada.time_zone, ada.language_is_chosen) == ("en", "UTC", False)


def test_a_visitor_gets_the_language_of_their_browser(ada):
    assert '<html lang="zh-hans">' in Client().get("/sign-in", headers={"Accept-Language": "zh-TW"}).text


def test_the_list_and_the_model_get_a_skill_in_the_users_language(ada):
    library.create_skill(DESK, files=FILES, actor=ada, enabled=True)
    assert "Books a desk." in browse(ada, "en-GB")
    assert "Ask for the floor." in prompt_of(ada)

    page = browse(ada, "zh-CN", "Asia/Shanghai")
    assert (">工位<" in page, "预订工位。" in page, "Books a desk." in page) == (True, True, False)
    prompt = prompt_of(ada)
    assert "=== ACTIVE SKILL: desk ===\nDescription: 预订工位。\n先问楼层。" in prompt
    assert "Asia/Shanghai (UTC+08:00)" in prompt
    assert "Ask for the floor." not in prompt
