"""Finding an account's collections, choosing among them, and where the password may go."""

from contextlib import closing

import pytest
from aiohttp import web

from skillhub.audit.models import Event
from skillhub.connectors.clients.session import ServiceError, Unconfirmed
from skillhub.connectors.dav import multistatus, server, trust
from skillhub.connectors.dav.collection import chosen, need
from skillhub.connectors.dav.discovery import discover
from skillhub.connectors.dav.models import Account, Place
from skillhub.connectors.dav.presets import PRESETS
from skillhub.connectors.needs import connected
from skillhub.core import guarded
from skillhub.people import actions as people
from tests.support.servers import LoopbackServer

CALENDAR, BOOK = "<D:resourcetype><C:calendar/></D:resourcetype>", "<D:resourcetype><A:addressbook/></D:resourcetype>"


def connect(user, dav, **changes):
    login = {"preset": "other", "address": dav.server.url, "username": dav.username, "password": dav.password}
    return user.client.post("/connections/dav/connect", login | changes)


def choose(user, **names):
    ids = {purpose: Place.objects.get(purpose=purpose, name=name).pk for purpose, name in names.items()}
    return user.client.post("/connections/dav/choose", ids)


def listing(*resources):
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in multistatus.NAMESPACES.items())
    each = "<D:response><D:href>{}</D:href><D:propstat><D:prop>{}</D:prop><D:status>HTTP/1.1 200 OK</D:status>"
    inner = "".join(each.format(*resource) + "</D:propstat></D:response>" for resource in resources)
    return f"<D:multistatus {spaces}>{inner}</D:multistatus>"


def links(**hrefs):
    prefixes = {"current_user_principal": "D", "calendar_home_set": "C", "addressbook_home_set": "A"}
    tags = {f"{prefixes[name]}:{name.replace('_', '-')}": href for name, href in hrefs.items()}
    return listing(("/", "".join(f"<{tag}><D:href>{href}</D:href></{tag}>" for tag, href in tags.items())))


@pytest.fixture
def replies(monkeypatch):
    """By address: a multistatus, or a status and where it redirects to. Nothing is dialled."""

    class Replies(dict):
        asked = ()

    def request(method, url, **_):
        replies.asked += (url,)
        reply = replies.get(url, (404, ""))
        status, body, location = (207, reply, "") if isinstance(reply, str) else (reply[0], "", reply[1])
        return guarded.Response(status, url, "", None, body.encode(), False, {"location": location})

    monkeypatch.setattr(guarded, "request", request)
    return (replies := Replies())


def found(address, preset):
    return [tuple(vars(each).values()) for each in discover(server.Login(address, "ada", "word"), PRESETS[preset])]


def test_connecting_lists_the_collections_and_chooses_none(ada, dav):
    assert "Choose below" in connect(ada, dav).text
    assert set(Place.objects.values_list("purpose", "name", "is_chosen")) == {
        ("events", "Home", False),
        ("reminders", "Chores", False),
        ("contacts", "Friends", False),
    }
    choose(ada, events="Home")
    assert (chosen(ada, "events").events(), chosen(ada, "contacts")) == ([], None)
    page = ada.client.get("/connections").text
    assert ("last used" in page, dav.password in page) == (True, False)
    choose(ada)
    assert "Revoke the password" in ada.client.post("/connections/dav/disconnect").text
    actions = Event.objects.filter(kind="connection").order_by("pk").values_list("action", flat=True)
    assert (list(actions), Account.objects.exists()) == (["connected", "chosen", "chosen", "disconnected"], False)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"password": "wrong"}, "refused the user name or password"),
        ({"address": "ftp://dav.example"}, "not a web address"),
        ({"address": "https://ada:word@dav.example"}, "address alone"),
        ({"address": "http://dav.example"}, "over plain HTTP"),
        ({"username": "a:b"}, "colon"),
    ],
)
def test_a_bad_login_names_the_cause_and_keeps_what_was_typed(ada, dav, changes, cause):
    page = connect(ada, dav, **changes).text
    assert (cause in page, changes.get("username", dav.username) in page) == (True, True)
    assert not Account.objects.exists()


def test_a_new_password_keeps_the_choices_and_lets_waiting_calls_go_on(ada, dav):
    connect(ada, dav)
    choose(ada, contacts="Friends")
    place, told = chosen(ada, "contacts").place_id, []
    dav.change_password("新 password")
    assert "refused the password" in ada.client.post("/contacts/refresh").text
    assert "Needs reconnecting" in ada.client.get("/connections").text
    connected.connect(listener := lambda user, **_: told.append(user))
    assert connect(ada, dav, next="/chats")["HX-Redirect"] == "/chats"
    connected.disconnect(listener)
    assert (need(ada, "contacts"), chosen(ada, "contacts").place_id, told) == (None, place, [ada])


def test_another_account_starts_with_no_choices(ada, dav):
    dav.connect(ada)
    connect(ada, type(dav)(dav.server))
    assert chosen(ada, "events") is None


def test_only_ones_own_collection_of_the_right_kind_can_be_chosen(ada, join, dav):
    theirs, own = dav.connect(join("bo")).places, dav.connect(ada, "events").places
    for place in (theirs.get(purpose="contacts"), own.get(purpose="events")):
        assert ada.client.post("/connections/dav/choose", {"contacts": place.pk}).status_code == 422
    assert chosen(ada, "contacts") is None


def test_removing_a_person_deletes_their_password(ada, join, dav):
    dav.connect(ada)
    assert (people.remove(ada, actor=join("root", is_admin=True)), Account.objects.exists()) == (1, False)


def test_icloud_keeps_the_account_on_other_hosts(replies):
    home, cards = "https://p12-caldav.icloud.com:443/1/calendars/", "https://p12-contacts.icloud.com:443/1/cards/"
    holds = '<C:supported-calendar-component-set><C:comp name="VEVENT"/></C:supported-calendar-component-set>'
    replies |= {
        "https://caldav.icloud.com/": links(current_user_principal="/1/principal/"),
        "https://caldav.icloud.com/1/principal/": links(calendar_home_set=home),
        home: listing(("/1/calendars/", ""), ("/1/calendars/home/", CALENDAR + holds)),
        "https://contacts.icloud.com/": links(current_user_principal="/1/principal/"),
        "https://contacts.icloud.com/1/principal/": links(addressbook_home_set=cards),
        cards: listing(("/1/cards/card", BOOK)),
    }
    assert found("https://caldav.icloud.com/", "icloud") == [
        ("events", f"{home}home/", "home"),
        ("contacts", f"{cards}card/", "card"),
    ]


@pytest.mark.parametrize("preset", ["nextcloud", "other"])
def test_nextcloud_is_found_behind_its_web_site_however_it_spells_an_at_sign(ada, replies, preset):
    root = "https://cloud.example/remote.php/dav"
    for spelling in ("a@b", "a%40b"):
        replies |= {
            "https://cloud.example": (302, "https://sign-in.example/"),
            "https://cloud.example/.well-known/caldav": (301, "/remote.php/dav/"),
            "https://cloud.example/.well-known/carddav": (301, "/remote.php/dav/"),
            f"{root}/": links(current_user_principal=f"{root}/me/"),
            f"{root}/me/": links(calendar_home_set="/remote.php/dav/calendars/"),
            f"{root}/calendars/": listing((f"{root}/calendars/{spelling}/work/", CALENDAR)),
        }
        login = {"preset": preset, "address": "cloud.example", "username": "a@b", "password": "word"}
        ada.client.post("/connections/dav/connect", login)
        if spelling == "a@b":
            choose(ada, reminders="work")
    assert (chosen(ada, "reminders").url, Place.objects.count()) == (f"{root}/calendars/a%40b/work/", 2)
    assert not any("sign-in.example" in url for url in replies.asked)


@pytest.mark.parametrize("home", ["https://other.example/home/", "http://dav.example/home/"])
def test_a_home_elsewhere_never_gets_the_password(replies, home):
    replies["https://dav.example/"] = links(current_user_principal="/", calendar_home_set=home)
    with pytest.raises(ServiceError, match="password was not sent there"):
        found("https://dav.example/", "other")
    assert home not in replies.asked


def test_a_site_with_no_dav_says_so(replies):
    replies["https://www.example/"] = (200, "")
    with pytest.raises(ServiceError, match="No CalDAV or CardDAV service"):
        found("https://www.example/", "other")


@pytest.mark.parametrize(
    ("url", "address", "related"),
    [
        ("https://dav.example.com/a", "https://example.com", True),
        ("https://example.com/a", "http://example.com", True),
        ("https://example.com/a", "https://dav.example.com", False),
        ("https://b.example.com/", "https://a.example.com", False),
        ("https://noticloud.com/", "https://caldav.icloud.com", False),
        ("https://icloud.com.example/", "https://caldav.icloud.com", False),
        ("https://caldav.icloud.com@other.example/", "https://caldav.icloud.com", False),
        ("https://carddav.fastmail.com/", "https://caldav.fastmail.com/dav/", True),
        ("http://nas:8080/", "http://nas:5232/", False),
    ],
)
def test_which_hosts_belong_together(url, address, related):
    assert trust.is_related(url, address) is related


@pytest.mark.parametrize(
    "body",
    [
        "<html>Sign in</html>",
        listing()[:-5],
        '<!DOCTYPE a [<!ENTITY b "c">]>' + listing(("&b;", "")),
        listing().replace("></", "><D:response><D:status>HTTP/1.1 507 Too many</D:status></D:response></"),
    ],
)
def test_only_a_whole_plain_multistatus_is_read(body):
    with pytest.raises(ValueError):  # noqa: PT011
        list(multistatus.read(body.encode()))


def test_a_failing_server_leaves_a_write_in_doubt_and_is_never_quoted(settings, monkeypatch):
    class Failing(LoopbackServer):
        methods = ()

        async def handle(self, request):
            self.methods += (request.method,)
            return web.Response(status=503, text=str(dict(request.headers)))

    failing = Failing()
    settings.INTERNAL_HOSTS = [failing.host]
    monkeypatch.setattr(server, "FIRST_PAUSE", 0)
    client = server.Server(server.Login(failing.origin, "ada", "word"), 20)
    try:
        with pytest.raises(Unconfirmed, match=r"HTTP 503\.$"):
            client.send("PUT", f"{failing.origin}/a.vcf", "")
        with pytest.raises(ServiceError, match=r"HTTP 503\.$"):
            client.ask("REPORT", failing.origin, "", 1)
    finally:
        failing.close()
    assert failing.methods == ("PUT", "REPORT", "REPORT")


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_any_redirect_from_the_well_known_address_is_followed_with_the_same_question(settings, status):
    class Site(LoopbackServer):
        async def handle(self, request):
            if request.path == "/.well-known/caldav":
                return web.Response(status=status, headers={"Location": "/dav/"})
            if request.method == "GET" or not request.path.startswith("/dav/"):
                return web.Response(text="<html>", content_type="text/html")
            home = links(current_user_principal="/dav/", calendar_home_set="/dav/home/")
            return web.Response(status=207, text=home if request.path == "/dav/" else listing(("work/", CALENDAR)))

    with closing(Site()) as site:
        settings.INTERNAL_HOSTS = [site.host]
        assert found(site.origin, "other")[0] == ("events", f"{site.origin}/dav/home/work/", "work")


@pytest.mark.parametrize(("purpose", "depth"), [("contacts", "0"), ("events", None)])
def test_named_items_are_fetched_with_the_depth_that_their_standard_asks_for(ada, dav, monkeypatch, purpose, depth):
    def request(method, url, **options):
        depths.append(options["headers"].get("depth"))
        return real(method, url, **options)

    depths, real = [], guarded.request
    dav.connect(ada)
    monkeypatch.setattr(guarded, "request", request)
    assert (chosen(ada, purpose).get("absent"), depths) == (None, [depth])
