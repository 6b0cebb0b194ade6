"""The audit log, skills' counts, teams' blocks and models that may receive no private data."""

import csv
import io
from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.activity import export
from skillhub.audit import log
from skillhub.audit.models import Event
from skillhub.chat import actions, decisions, history, leases, tasks
from skillhub.chat.models import Chat, Turn
from skillhub.connectors.models import ChatModel
from skillhub.library import actions as library
from skillhub.providers import Call, ProviderError, Reply
from skillhub.teams import actions as teams
from skillhub.teams import blocks
from tests.support.library import publish

READER = "---\nname: reader\ndescription: Reads.\nallowed-tools: http_fetch read_file get_time\n---\nRead."


def propose(user, text, tool, arguments="{}"):
    chat = actions.create_chat(actor=user)
    actions.send_message(chat, text)
    turn = leases.claim(chat.turns.get().pk, chat.pk)
    leases.finish_step(turn, Reply("", "", (Call("a", tool, arguments),)), "", [])
    return turn.calls.get()


def log_of(user, query=""):
    return user.api("get", f"audit?{query}").json()["items"]


def test_a_call_and_its_decision_are_recorded_with_the_skills_version(ada, call):
    decisions.deny_call(call)
    found = [(each["kind"], each["what"], each["skill"], each["version"], each["outcome"]) for each in log_of(ada)[:2]]
    assert found == [(kind, "create-event", "Diary", 1, "denied") for kind in ("call", "decision")]


def test_only_its_user_reads_what_is_private(ada, call, join):
    propose(ada, "/diary add", "create-event", '{"title": "Oncologist"}')
    decisions.deny_call(Turn.objects.last().calls.get())
    propose(ada, "Hello", "oncologist_at_nine")
    admin = join("root", is_admin=True)
    for page in (ada.client.get("/audit"), ada.api("get", "audit")):
        assert all(word in page.text for word in ("Oncologist", "oncologist_at_nine", "Diary"))
    for page in (admin.client.get("/admin/audit"), admin.api("get", "audit?scope=all")):
        assert "create-event" in page.text
        assert not any(word in page.text.lower() for word in ("oncologist", "diary"))
    assert [len(log_of(each, f"what=Diary&scope={scope}")) for each, scope in ((ada, "own"), (admin, "all"))] == [1, 0]
    assert ada.api("get", "audit?scope=all").status_code == 403
    Chat.objects.all().delete()
    assert "Oncologist" not in ada.client.get("/audit").text


def test_maintainers_read_calls_through_the_teams_skills_and_members_only_changes(ada, join):
    team, bo, cy = teams.create_team("Acme", actor=ada), join("bo"), join("cy")
    skill = publish(team, READER, ada)
    for member in (bo, cy):
        teams.join(team, member, "member", accepted=True)
    library.set_enabled(skill, True, actor=bo)
    tasks.run_call(str(propose(bo, "/reader now", "get_time").pk))
    (seen,) = log_of(ada, f"team={team.pk}&kind=call")
    assert (seen["who"], seen["outcome"], seen["result"]) == (bo.email, "done", "")
    assert log_of(cy, f"team={team.pk}&kind=call") == []
    assert "reader" in cy.client.get(f"/teams/{team.pk}/audit").text


def test_days_are_the_viewers_own_and_pages_cost_the_same_queries(ada):
    ada.time_zone = "Asia/Tokyo"
    ada.save()
    for day, hour in [(1, 14), (1, 15), (2, 14), (2, 15)]:
        log.record(ada, "tool.made", f"{day} {hour}", at=datetime(2026, 3, day, hour, tzinfo=UTC))
    Event.objects.exclude(kind="tool").delete()
    assert [each["what"] for each in log_of(ada, "since=2026-03-02&until=2026-03-02")] == ["2 14", "1 15"]
    assert "before the first" in ada.client.get("/audit?since=2026-03-02&until=2026-03-01").text
    with CaptureQueriesContext(connection) as few:
        ada.client.get("/audit")
    count = len(few)
    Event.objects.bulk_create(log.event(ada, "tool.made", str(number)) for number in range(120))
    with CaptureQueriesContext(connection) as many:
        assert "Older" in ada.client.get("/audit").text
    assert len(many) == count


def test_cells_of_the_export_stay_text(ada):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "007", "1-2", "TRUE"]
    Event.objects.all().delete()
    Event.objects.bulk_create(log.event(ada, "tool.made", text) for text in [*texts, 'a,"b"\n=c', "名前"])
    data = b"".join(export.chunks(Event.objects.order_by("pk"), ada))
    rows = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert [row["what"] for row in rows] == [*(f"'{text}" for text in texts), 'a,"b"\n=c', "名前"]


def test_a_skills_uses_denials_and_errors_are_counted(ada, call, django_capture_on_commit_callbacks):
    path = f"skills/{call.skill_version.skill_id}/usage"
    before = ada.api("get", path).json()[-1]["uses"]
    with django_capture_on_commit_callbacks(execute=True):
        decisions.deny_call(call)
        propose(ada, "/diary add", "create-event", "not JSON")
        propose(ada, "/diary add", "create-event")
    today = ada.api("get", path).json()[-1]
    assert (today["uses"] - before, today["denials"], today["errors"]) == (2, 1, 1)


@pytest.mark.parametrize(("kind", "value"), [("tool", "Create_Event"), ("host", "diary.example")])
def test_a_block_stops_a_call_that_is_already_approved_and_hides_the_tool(ada, call, kind, value):
    decisions.approve_call(call)
    blocks.block(teams.create_team("Acme", actor=ada), kind, value, actor=ada)
    tasks.run_call(str(call.pk))
    call.refresh_from_db()
    assert (call.state, "Acme blocks" in call.result) == ("refused", True)
    again = propose(ada, "/diary add", "create-event")
    assert again.state == "refused"
    assert "create-event" not in [tool.name for tool in history.build_prompt(again.turn, None).tools]


def test_a_block_binds_someone_who_has_not_accepted_only_while_they_use_the_teams_skill(ada, join):
    team, bo = teams.create_team("Acme", actor=ada), join("bo")
    skill = publish(team, READER, ada)
    blocks.block(team, "host", "example.com", actor=ada)
    teams.join(team, bo, "member", accepted=False)
    library.set_enabled(skill, True, actor=bo)
    library.create_skill(READER.replace("reader", "mine"), actor=bo, enabled=True)
    arguments = '{"url": "https://www.example.com/"}'
    assert [propose(bo, each, "http_fetch", arguments).state for each in ("/reader", "/mine")] == [
        "refused",
        "approved",
    ]


def test_a_model_that_may_receive_no_private_data_gets_none(ada):
    library.create_skill(READER, actor=ada, enabled=True)
    ChatModel.objects.create(name="hosted", may_see_private=False)
    refused = propose(ada, "/reader it", "read_file", '{"path": "a.txt"}')
    assert (refused.state, "receive none" in refused.result) == ("refused", True)

    Chat.objects.update(private_origins=["files"])
    with pytest.raises(ProviderError, match="receive none"):
        history.build_prompt(refused.turn, None)
    actions.stop(refused.turn.chat)
    with pytest.raises(ValidationError, match="receive none"):
        actions.send_message(refused.turn.chat, "Go on")
