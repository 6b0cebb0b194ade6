import random
import string

import pytest

from skillhub.tools.models import CustomTool
from skillhub.tools.shared.redaction import Redaction
from skillhub.tools.shared.slots import Slot, filled

ORIGIN = "https://api.example.com"


def redacted(rest="", headers="", name="track", origin=ORIGIN):
    return Redaction(CustomTool(key=name, url=origin + rest, origin=origin, headers=headers))


ORDINARY = [
    "",
    "/",
    "/v1/parcels/{code}?format=json",
    "/data/2.5/weather?q={city}&units=metric&lang=pt_BR",
    "/v1/forecast?latitude=52.52&longitude=13.41&hourly=temperature_2m,relative_humidity_2m&timezone=Europe/Berlin",
    "/v1beta1/models/{model}:generateContent",
    "/rest/api/3/issue/{issue}/transitions?expand=renderedFields&maxResults=100",
    "/2010-04-01/Accounts/{account}/Messages.json",
    "/search?author=tolkien&keyword=ring&api-version=2024-02-01&pretty&country_code=DE&base=USD",
    "/oauth2/token",
    "/rpc/getUserAccountSettings/findPetsByStatus/listRepositoriesForUser",
    "/keys/{id}?token={token}&key=",
    "/wiki/M%C3%BCnchen?q=%E6%9D%B1%E4%BA%AC",
    "/api/chat.postMessage?$select=displayName,createdBy&filter[state]=open",
]
SECRET = {
    "/?bearer=sunshine2": ("/?bearer=‹bearer›", ["sunshine2"]),
    "/?passphrase=tea&key2=pot": ("/?passphrase=‹passphrase›&key2=‹key2›", ["tea", "pot"]),
    "/?h=Bearer+tea": ("/?h=‹h›", ["Bearer tea"]),
    "/in/abcdEfghIjklMnopQrstUvwx": ("/in/‹key›", ["abcdEfghIjklMnopQrstUvwx"]),
    "/services/T000/B000/abcdEfghIjklMnopQrstUvwx": (
        "/services/‹key›/‹key_2›/‹key_3›",
        ["T000", "B000", "abcdEfghIjklMnopQrstUvwx"],
    ),
    "/services/B000/abeKatoMiruSelaVon": ("/services/‹key›/‹key_2›", ["B000", "abeKatoMiruSelaVon"]),
    "/?api_key=abc": ("/?api_key=‹api_key›", ["abc"]),
    "/?format=json&APPID=tea&q={q}": ("/?format=json&APPID=‹APPID›&q={q}", ["tea"]),
    "/run?code=open%2Bsesame%3D": ("/run?code=‹code›", ["open+sesame="]),
    "/?client_secret_v2=word": ("/?client_secret_v2=‹client_secret_v2›", ["word"]),
    "/?my[token]=word": ("/?my[token]=‹my_token_›", ["word"]),
    "/?key=one&key=two": ("/?key=‹key›&key=‹key_2›", ["one", "two"]),
    "/?x=9f8a7b6c5d4e": ("/?x=‹x›", ["9f8a7b6c5d4e"]),
    "/?dGVzdDEyMzQ1Ng==": ("/?‹key›", ["dGVzdDEyMzQ1Ng=="]),
    "/?a1b2c3d4e5f6a7b8c9=1": ("/?‹key›=1", ["a1b2c3d4e5f6a7b8c9"]),
    "/?key=tea{suffix}": ("/?key=‹key›{suffix}", ["tea"]),
    "/?feed=https%3A%2F%2Fb.example%2F%3Ftoken%3Dtea": ("/?feed=‹feed›", ["https://b.example/?token=tea"]),
    "/services/T024BE7LD/B024BE7LH/x9Yz": ("/services/‹key›/‹key_2›/‹key_3›", ["T024BE7LD", "B024BE7LH", "x9Yz"]),
    "/bot123456:ABC-DEF1234ghIkl/sendMessage": ("/bot‹key›/sendMessage", ["123456:ABC-DEF1234ghIkl"]),
    "/trigger/{event}/with/key/teapot": ("/trigger/{event}/with/key/‹key›", ["teapot"]),
    "/api/webhook/garden-door": ("/api/webhook/‹key›", ["garden-door"]),
    "/ping/5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278": ("/ping/‹key›", ["5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278"]),
    "/feed/qwertyuiopasdfghjk.ics": ("/feed/‹key›.ics", ["qwertyuiopasdfghjk"]),
    "/p/PLANTED-in-path/{code}": ("/p/‹key›/{code}", ["PLANTED-in-path"]),
    "/p/authors-secret-word": ("/p/‹key›", ["authors-secret-word"]),
    "/cart;jsessionid=tea": ("/‹key›", ["cart;jsessionid=tea"]),
    "/n/1234-5678-9012-3456": ("/n/‹key›", ["1234-5678-9012-3456"]),
}


@pytest.mark.parametrize("rest", ORDINARY)
def test_an_ordinary_address_is_kept_whole(rest):
    redaction = redacted(rest)
    assert (redaction.address, redaction.values) == (ORIGIN + rest, {})


@pytest.mark.parametrize("rest", SECRET)
def test_what_may_be_a_key_becomes_a_slot(rest):
    redaction = redacted(rest)
    assert (redaction.address.removeprefix(ORIGIN), list(redaction.values.values())) == SECRET[rest]
    assert len({slot.id for slot in redaction.values}) == len(redaction.values)


def test_only_plain_headers_are_kept():
    lines = "Accept: text/csv\nNotion-Version: 2022-06-28\nauthorization: bearer tea\nX-Team: red\n?appkey=a b"
    redaction = redacted("/?format=json", f"{lines}\nUser-Agent: shop 0123456789abcdef0123")
    assert redaction.headers.splitlines() == [
        "Accept: text/csv",
        "Notion-Version: 2022-06-28",
        "authorization: bearer ‹authorization›",
        "X-Team: ‹X-Team›",
        "User-Agent: ‹User-Agent›",
    ]
    assert redaction.address == f"{ORIGIN}/?format=json&appkey=‹appkey›"


@pytest.mark.parametrize(
    "agent", ["bot key=ab12-cd34-ef56-7890", "bot ab12-cd34-ef56", "bot (token: tea)", "bot 9f8a7b6c", "bot teapots"]
)
def test_a_plain_header_that_carries_a_key_is_a_slot(agent):
    assert redacted("", f"User-Agent: {agent}\nX-Key: teapots").headers.startswith("User-Agent: ‹User-Agent›\n")


def test_versions_and_media_types_are_no_keys():
    lines = (
        "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/120.0.6099.109 (+https://a.example)\n"
        "Accept: application/vnd.github.v3+json; q=0.9\nApi-Version: 2024-02-01-preview\nPrefer: return=minimal\n"
        "Content-Type: application/x-www-form-urlencoded; charset=utf-8"
    )
    assert redacted("", lines).headers == lines


def test_a_plain_word_is_a_key_if_a_header_holds_it_too():
    assert redacted("/v1/teapots", "X-Key: teapots").address == f"{ORIGIN}/v1/‹key›"


def test_a_mark_that_the_author_typed_is_not_a_slot():
    redaction = redacted("/‹key›?key=abc")
    [slot] = redaction.values
    assert filled(redaction.address, [slot], {slot.id: "mine"}) == f"{ORIGIN}/%E2%80%B9key%E2%80%BA?key=mine"


@pytest.mark.parametrize(
    "alphabet", ["0123456789abcdef", string.ascii_lowercase, string.digits, string.ascii_letters + string.digits + "-_"]
)
def test_random_keys_are_found_and_a_rotation_changes_nothing(alphabet):
    draw = random.Random(5)
    for _ in range(300):
        key = "".join(draw.choices(alphabet, k=draw.randint(16, 64)))
        assert redacted(f"/v1/{key}/items?x={key}").address == f"{ORIGIN}/v1/‹key›/items?x=‹x›", key


def ids(*arguments, **more):
    return {slot.id for slot in redacted(*arguments, **more).values}


def test_a_named_key_serves_one_origin_and_a_nameless_one_a_single_tool():
    assert ids("/a?key=1", "X-Key: 1") == ids("/b", "x-key: 2\n?key=2", name="other")
    assert not ids("/a?key=1", "X-Key: 1") & ids("/a?key=1", "X-Key: 1", origin="http://api.example.com")
    assert ids("/hook/one") == ids("/hook/two")
    assert not ids("/hook/one") & (ids("/hook/one", name="other") | ids("/public/hook/one"))


BEARER, BASIC = (Slot("1", "Authorization", "header", ORIGIN, scheme) for scheme in ("Bearer", "Basic"))
IN_PATH = Slot("2", "key", "path", ORIGIN)


@pytest.mark.parametrize("typed", ["abc", " abc\r\n", "Bearer abc", "bearer  abc", "authorization: Bearer abc"])
def test_a_key_is_taken_however_much_of_its_line_was_pasted(typed):
    assert BEARER.checked(typed) == "abc"


def test_a_name_and_password_are_encoded():
    assert BASIC.checked("bo:tea") == BASIC.checked("Basic Ym86dGVh") == "Ym86dGVh"


@pytest.mark.parametrize(
    ("slot", "typed", "cause"),
    [
        (BEARER, "Bearer ", "empty"),
        (BEARER, "a\r\nX-Other: b", "line break"),
        (BEARER, "a\u200bb", "invisible"),
        (BEARER, "schlüssel", "ASCII"),
        (IN_PATH, "a\0b", "invisible"),
        (IN_PATH, "..", "dots"),
        (IN_PATH, "a" * 40_000, "longer than 4,000"),
    ],
    ids=lambda each: str(each)[:12],
)
def test_a_value_that_cannot_be_sent_is_refused(slot, typed, cause):
    with pytest.raises(ValueError, match=cause):
        slot.checked(typed)
