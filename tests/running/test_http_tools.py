"""Custom tools and http_fetch, against servers on loopback."""

from contextlib import closing

import pytest
from aiohttp import web

from tests.support.marks import dump_of
from tests.support.servers import Service


@pytest.fixture
def use(clerk, model):
    """Makes a tool, has the model call it, approves if asked, and gives the call."""
    person = clerk.add()

    def use(url, arguments, method="GET", **more):
        use.tool = person.add_tool("probe", url, method, **more)
        person.add_skill("---\nname: prober\ndescription: Probes.\nallowed-tools: probe\n---\nGo.")
        model.will_call_all(("probe", arguments))
        use.chat = person.chat()
        state = use.chat.send("/prober")
        return (use.chat.approve(state["calls"][0]) if state["status"] == "waiting" else state)["calls"][0]

    use.person = person
    return use


def test_a_value_fills_its_placeholder_as_one_piece(use, service):
    use(f"{service.origin}/p/{{code}}/x?near={{city}}", {"code": "../a b?c=d#e", "city": "A&admin=1", "tag": ["x", 2]})
    assert service.received[0].target == "/p/..%2Fa%20b%3Fc%3Dd%23e/x?near=A%26admin%3D1&tag=x&tag=2"


@pytest.mark.parametrize("arguments", [{"code": ".."}, {"code": "."}, {"code": ""}, {}, {"code": "a", "role": "admin"}])
def test_a_value_cannot_climb_the_path_or_override_the_query(use, service, arguments):
    assert use(f"{service.origin}/p/{{code}}?role=guest", arguments)["state"] == "refused"
    assert service.received == []


def test_the_other_arguments_go_in_the_body_exactly(use, service):
    use(f"{service.origin}/p/{{id}}", {"id": "7", "z": 2**70, "a": {"b": [True, None]}}, "PUT")
    assert (service.received[0].method, service.received[0].target) == ("PUT", "/p/7")
    assert list(service.bodies[0].items()) == [("z", 2**70), ("a", {"b": [True, None]})]


def test_an_error_status_is_a_failure_that_the_model_can_read(use, service):
    service.replies["/p"] = {"status": 404, "text": "No such parcel"}
    call = use(f"{service.origin}/p", {})
    assert (call["state"], call["result"]) == ("failed", "Error: HTTP 404\nNo such parcel")


@pytest.mark.parametrize(("method", "state"), [("GET", "failed"), ("POST", "refused")])
def test_a_host_that_is_not_listed_as_internal_is_never_reached(use, method, state):
    with closing(Service()) as unlisted:
        call = use(unlisted.origin, {}, method)
        assert (call["state"], "SKILLHUB_INTERNAL_HOSTS" in call["result"], unlisted.received) == (state, True, [])


def test_secrets_reach_the_service_and_nothing_else(use, service, model):
    async def echo(request):
        return web.Response(status=403, text=f"Bad request {request.raw_path} with {request.headers['Authorization']}")

    secrets = ("PLANTED-in-the-path-1234", "PLANTED-query", "PLANTED-header")
    service.replies[f"/{secrets[0]}"] = echo
    url = f"{service.origin}/{secrets[0]}?api_key={secrets[1]}"
    use(url, {}, "POST", headers={"Authorization": f"Bearer {secrets[2]}"})
    assert all(secret in str(service.received) for secret in secrets)
    person, hub = use.person, use.person.hub
    pages = [person.pages.get(path).text for path in ("/tools", f"/tools/{use.tool}", f"/chats/{use.chat.id}")]
    assert "[hidden]" in pages[-1]
    assert not [
        text for text in (*pages, dump_of(hub), str(use.chat.read()), str(model.requests), hub.log) if "PLANTED" in text
    ]


@pytest.fixture
def fetch(clerk, model, service):
    person = clerk.add()
    person.switch_on_web_research()

    def fetch(reply, **arguments):
        service.replies["/page"] = reply
        model.will_call("http_fetch", url=f"{service.origin}/page", **arguments)
        return person.chat().send(f"Was steht auf {service.origin}/page")["calls"][0]

    return fetch


def test_a_link_in_the_message_brings_web_research_and_the_pages_text(fetch):
    page = "<html><body><script>evil()</script><p>営業時間は九時からです。</p></body></html>"
    result = fetch({"body": page.encode("shift_jis"), "content_type": "text/html", "charset": "Shift_JIS"})["result"]
    assert ("営業時間" in result, "evil" in result) == (True, False)


def test_a_long_page_can_be_read_on(fetch):
    reply = {"text": "a" * 19_800 + "The rest."}
    assert fetch(reply)["result"].endswith("Use offset=19800 to read on.]")
    assert fetch({"text": "Changed"}, offset=19_800)["result"].endswith("aThe rest.")


def test_an_image_is_an_error_that_names_its_type(fetch):
    call = fetch({"body": b"\x89PNG\r\n\x1a\n\0\0", "content_type": "image/png"})
    assert (call["state"], "image/png" in call["result"]) == ("failed", True)


@pytest.mark.parametrize(("status", "state"), [(301, "failed"), (302, "unknown"), (303, "done"), (308, "failed")])
def test_a_redirected_write_is_done_only_if_the_service_says_so(use, service, status, state):
    service.replies["/p"] = {"status": status, "headers": {"Location": "/next"}}
    assert use(f"{service.origin}/p", {"a": 1}, "POST")["state"] == state


def test_retry_does_not_repeat_a_write_that_never_asks(use, service):
    use(f"{service.origin}/p", {"a": 1}, "POST", risky=False)
    assert (len(use.chat.retry()["calls"]), len(service.received)) == (1, 1)


def test_ordinary_values_in_the_address_are_not_hidden_and_unused_placeholders_are_dropped(use, service):
    service.replies["/shelf-2024-0000000017"] = {"text": 'Tolkien, invoice, "shelf-2024-0000000017"'}
    url = f"{service.origin}/shelf-2024-0000000017?author=Tolkien&year={{year}}&keyword=invoice"
    assert "hidden" not in use(url, {}, parameters={"properties": {"year": {}}})["result"]
    assert service.received[0].target.endswith("?author=Tolkien&keyword=invoice")
