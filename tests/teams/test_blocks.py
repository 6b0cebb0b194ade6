import asyncio

import pytest
from django.db import connection
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext

from skillhub.core import dialing, guarded
from skillhub.teams import blocks, hosts, limits, members
from skillhub.teams.blocks import Blocks
from skillhub.teams.middleware import host_blocks
from skillhub.tools.mcp.remote.transport import NotSent, guarded_client
from tests.web.test_form import send

SPELLINGS = {
    "example.com": [
        "Example.COM",
        "example.com.",
        "example.com:8443",
        "*.example.com",
        ".example.com",
        "example.com/a,b?c=d",
        "HTTPS://user:key@Example.com.:443/x#y",
        "https://*.example.com/*",
        "//example.com",
        "ｅｘａｍｐｌｅ。com",
    ],
    "xn--bcher-kva.example": ["Bücher.example", "bu\u0308cher.example", "https://XN--BCHER-KVA.example"],
    "xn--strae-oqa.example": ["straße.example"],
    "192.0.2.1": ["192.0.2.1:80", "192.0.2.1.", "3221225985", "0xC0.0.2.1", "0300.0.513", "[::ffff:192.0.2.1]"],
    "2001:db8::1": ["2001:DB8:0:0:0:0:0:1", "[2001:db8::1]", "http://[2001:db8::0001]:8080/"],
    "my_host": ["my_host"],
}


@pytest.mark.parametrize(("host", "typed"), [(host, typed) for host in SPELLINGS for typed in SPELLINGS[host]])
def test_every_spelling_is_stored_and_matched_as_one(ada, team, host, typed):
    assert [row.value for row in blocks.block(team, "host", typed, actor=ada)] == [host]
    assert blocks.for_user(ada).host(typed) == f"The team Acme blocks the host {host}."


@pytest.mark.parametrize(
    "typed",
    [
        "*",
        "api.*.com",
        "10.0.0.0/8",
        "2001:db8::/32",
        "https://",
        "https:/a.com",
        "http//a.com",
        "a..com",
        "999.1.1.1",
        "[::1",
        "a\0.com",
        "☃.com",
        "a" * 64,
    ],
)
def test_what_is_not_one_host_is_refused(typed):
    with pytest.raises(ValueError, match=r"is not a host|a range|only at the start"):
        hosts.checked(typed)


def test_a_host_covers_the_names_below_it_and_no_others():
    found = Blocks(hosts={"example.com": "Acme", "192.0.2.1": "Acme"})
    assert all(map(found.host, ["https://a.b.example.com:444", "a." * 500 + "example.com"]))
    assert not any(map(found.host, ["notexample.com", "example.com.au", "https://example.com@b.org", "", "[", "com"]))


def test_a_tool_is_blocked_under_all_its_names(ada, team, django_assert_num_queries):
    assert not blocks.for_user(ada)
    blocks.block(team, "tool", "Web-Fetch", actor=ada)
    with django_assert_num_queries(1):
        found = blocks.for_user(ada)
    assert (found.tool("http_fetch"), found.tool("web_search")) == ("The team Acme blocks the tool http_fetch.", "")
    assert found


def test_blocks_bind_only_those_who_accepted_or_use_its_skills_and_only_while_they_stay(ada, team, enrol):
    blocks.block(team, "tool", "web_search", actor=ada)
    people = bo, cy = [enrol(name, accepted=False) for name in ("bo", "cy")]
    members.accept(team, actor=bo)
    assert [bool(blocks.for_user(user)) for user in people] == [True, False]
    assert blocks.for_user(cy, using=[team.pk])
    for user in people:
        members.remove(team, user.pk, actor=user)
        members.add(team, user.email, "member", actor=ada)
    assert not any(map(blocks.for_user, people))


def test_a_list_is_blocked_whole_or_not_at_all(ada, team, monkeypatch):
    path, typed = (
        f"/teams/{team.pk}/blocks",
        "a.example,b.example; https://c.example/x,https://d.example/, A.example\r\n",
    )
    page = ada.client.post(path, {"kind": "host", "value": typed + "e..example"}).text
    assert ("e..example is not a host" in page, "a.example,b.example" in page) == (True, True)
    assert not team.blocks.exists()
    assert "Blocked " in ada.client.post(path, {"kind": "host", "value": typed}, follow=True).text
    monkeypatch.setattr(limits, "MAX_BLOCKS", 4)
    bodies = [("host", "a.example"), ("host", "e.example"), ("tool", "a.b"), ("tool", " "), ("skill", "a")]
    statuses = [ada.api("post", path[1:], {"kind": kind, "value": value}).status_code for kind, value in bodies]
    assert statuses == [200, 422, 422, 422, 422]


def test_members_read_blocks_and_maintainers_change_them_with_undo(team, enrol):
    bo, cy, path = enrol("bo"), enrol("cy", "maintainer"), f"teams/{team.pk}/blocks"
    (row,) = cy.api("post", path, {"kind": "host", "value": "::1"}).json()["items"]
    assert bo.api("get", path).json()["items"] == [row]
    assert bo.api("post", path, {"kind": "tool", "value": "a"}).status_code == 403
    assert bo.api("delete", f"{path}/{row['id']}").status_code == bo.client.post(f"/{path}").status_code == 403
    (notice,) = cy.client.post(f"/{path}/{row['id']}/remove", follow=True).context["messages"]
    assert not team.blocks.exists()
    cy.client.post(notice.extra_tags)
    assert team.blocks.get().value == "::1"


@pytest.fixture
def named(service, elsewhere, settings):
    """The second loopback server, under a name that can be blocked while the first stays open."""
    host = elsewhere.host.replace("127.0.0.1", "localhost")
    settings.INTERNAL_HOSTS = [service.host, host]
    service.replies["/away"] = {"status": 302, "headers": {"Location": f"http://{host}/"}}
    return f"http://{host}"


@pytest.mark.parametrize("blocked", ["localhost", "127.0.0.1"])
def test_the_guard_refuses_a_blocked_name_and_a_name_that_leads_to_a_blocked_address(
    named, elsewhere, settings, blocked
):
    with dialing.refusing(Blocks(hosts={blocked: "Acme"}).host), pytest.raises(guarded.AddressRefused) as refusal:
        guarded.request("GET", named, internal_hosts=settings.INTERNAL_HOSTS)
    assert (str(refusal.value), elsewhere.received) == (f"The team Acme blocks the host {blocked}.", [])
    assert guarded.request("GET", named, internal_hosts=settings.INTERNAL_HOSTS).status == 200


def test_the_mcp_transport_gives_the_same_sentence(named, elsewhere):
    async def fetch():
        async with guarded_client() as client:
            await client.get(named)

    with dialing.refusing(Blocks(hosts={"localhost": "Acme"}).host):
        context = dialing.fresh_context()
    with pytest.raises(NotSent, match="The team Acme blocks the host localhost"):
        context.run(asyncio.run, fetch())
    assert elsewhere.received == []


def test_test_and_openapi_import_do_not_follow_a_redirect_to_a_blocked_host(ada, team, join, service, elsewhere, named):
    blocks.block(team, "host", "localhost", actor=ada)
    form = {"name": "probe", "method": "GET", "url": f"{service.origin}/away", "asking": "default"}
    assert "The team Acme blocks the host localhost." in send(ada, form)
    assert "The team Acme blocks the host localhost." in ada.client.post("/tools/openapi/upload", form).text
    assert (len(service.received), elsewhere.received) == (2, [])
    assert "HTTP 200" in send(join("bo"), form)


def test_the_api_is_bound_by_its_tokens_user(ada, team, join, named, settings):
    def view(request):
        request.auth = ada
        guarded.request("GET", named, internal_hosts=settings.INTERNAL_HOSTS)

    blocks.block(team, "host", "localhost", actor=ada)
    request = RequestFactory().get("/")
    request.user = join("bo")
    with pytest.raises(guarded.AddressRefused, match="Acme"):
        host_blocks(view)(request)


def test_a_page_that_fetches_nothing_reads_no_blocks(ada):
    with CaptureQueriesContext(connection) as queries:
        assert ada.client.get("/teams").status_code == 200
    assert not [query for query in queries if "teams_block" in query["sql"]]
