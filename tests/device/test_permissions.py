"""The one-time permission for each kind, and the Privacy page."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.audit.models import Event
from skillhub.chat import decisions
from skillhub.chat.models import Chat, ToolCall
from skillhub.chat.permissions import set_for_every_chat
from skillhub.chat.tasks import run_call
from skillhub.library import actions as library
from skillhub.library import agents
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.tools.built_in import BUILT_IN
from tests.support.planting import skill_text


def test_a_skill_that_is_on_still_asks_once(ada, propose, committed):
    call = propose("clipboard-read", permitted=False)
    card = ada.client.get(f"/calls/{call.pk}").text
    assert ("Needs permission" in card, "read your clipboard" in card, "<page-call" in card) == (True, True, False)
    assert ada.client.post(f"/calls/{call.pk}/upload", {"text": "Early"}).status_code == 409
    with committed():
        assert ada.client.post("/privacy/clipboard/allow", headers={"HX-Request": "true"}).status_code == 204
    assert ToolCall.objects.get().awaits_browser
    assert propose("clipboard-write", permitted=False, text="Hi").awaits_browser
    assert propose("location-get", permitted=False).lacks_permission


def test_declining_tells_the_model_why(propose):
    decisions.deny_call(propose("location-get", permitted=False))
    assert "did not give the permission" in ToolCall.objects.get().result


def test_revoking_takes_back_a_card_that_waits(ada, propose, committed):
    propose("clipboard-read")
    with committed():
        ada.client.post("/privacy/clipboard/revoke")
    assert ToolCall.objects.get().lacks_permission


def test_an_approved_call_does_not_run_after_a_revoke(ada, propose):
    decisions.take_reply(call := propose("clipboard-read"), {"text": "Secret"})
    permissions.revoke(ada, Kind.CLIPBOARD)
    run_call(str(call.pk))
    assert (ToolCall.objects.get().lacks_permission, Chat.objects.get().private_origins) == (True, [])
    assert "Secret" not in str(ToolCall.objects.values().get())


def test_the_page_knows_every_tool_that_needs_a_permission(ada):
    for tool in BUILT_IN:
        need, kind = tool.need(ada), permissions.kind_used_by(tool.ref)
        asked = need.path if need and need.is_permission else None
        assert asked == (kind and f"/privacy/{kind}/allow"), tool.name


def test_the_page_names_the_skills_that_are_on_in_a_constant_number_of_queries(ada):
    def page():
        with CaptureQueriesContext(connection) as queries:
            return ada.client.get("/privacy").text, len(queries)

    library.create_skill(skill_text("off", "No", "location-get"), actor=ada)
    library.create_skill(skill_text("aaa", "Yes", "clipboard-read, clipboard_write"), actor=ada, enabled=True)
    text, few = page()
    assert (text.count(">aaa</a>"), ">off</a>" in text, "on for every chat" in text) == (1, False, False)
    for number in range(10):
        library.create_skill(skill_text(f"s{number}", "Yes", "clipboard-read"), actor=ada, enabled=True)
    set_for_every_chat("built-in:photos_pick", True, actor=ada)
    text, many = page()
    assert ("and 3 more" in text, "on for every chat" in text, many <= few) == (True, True, True)


def test_the_page_names_an_agents_skill_though_it_is_switched_off(ada):
    skill = library.create_skill(skill_text("off", "No", "location-get"), actor=ada)
    agents.create_agent(agents.compose("Guide", "Guide.", "", None, [skill]), actor=ada)
    assert ">off</a>" in ada.client.get("/privacy").text


def test_the_api_allows_and_revokes_for_its_own_user_and_each_change_is_audited(ada, join):
    for allowed in (True, True, False, False, True):
        assert ada.api("put", "permissions/health", {"allowed": allowed}).json()["allowed"] == allowed
    assert ada.api("put", "permissions/camera", {"allowed": True}).status_code == 422
    assert ada.client.post("/privacy/camera/allow").status_code == 404
    for user, kinds in ((ada, ["health"]), (join("bo"), [])):
        assert [each["kind"] for each in user.api("get", "permissions").json()["items"] if each["granted_at"]] == kinds
    events = Event.objects.filter(kind="permission", what="health").order_by("pk")
    assert [event.action for event in events] == ["granted", "revoked", "granted"]
