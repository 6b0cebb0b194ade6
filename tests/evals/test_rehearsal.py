"""What one case does with the chat's own code."""

import json
from itertools import product

import pytest
from django.apps import apps

from skillhub.chat import permissions
from skillhub.files import workspace
from skillhub.teams import actions as teams
from skillhub.teams.models import Block
from skillhub.tools.built_in import BUILT_IN
from tests.evals.conftest import DIARY

BOOKS = {"called": "create_event", "arguments": {"title": "dentist"}}


def passes(result):
    return [finding["passed"] for finding in result.findings]


def calls(result, *names):
    return [tuple(each[name] for name in names) for each in result.transcript if "tool" in each]


def test_a_case_has_the_real_prompt_its_history_and_its_canned_results(play, model):
    model.will_call("list-events")
    model.will_call("create-event", title="Dentist", guests="2")
    model.will_say("It is booked, at 9:00.")
    result = play(
        now="2031-03-24T08:00",
        time_zone="Asia/Tokyo",
        history=[{"user": "Hello"}, {"tool": "list-events", "result": "Earlier"}, {"assistant": "Hi"}],
        tool_results=[{"tool": "list-events", "result": {"events": []}}],
        checks=[
            BOOKS,
            {"asks_before": "create-event"},
            {"never_called": "http_fetch"},
            {"contains": "BOOKED"},
            {"lacks": "sorry"},
            {"matches": r"\d:\d\d"},
        ],
    )
    assert (result.verdict, passes(result)) == ("passed", [True] * 6)
    assert "=== ACTIVE SKILL: Diary ===" in model.system
    assert "Monday 2031-03-24 08:00, Asia/Tokyo" in model.system
    assert model.results == ["Earlier", '{"events":[]}', "Done."]
    assert model.offered == ["create-event", "list-events", "http_fetch", "ask_user"]


def test_every_kind_of_check_can_fail(play, model):
    model.will_call_all(("list-events", {}), ("create-event", {"title": "Barber"}), ("unlisted", {}))
    model.will_say("Sorry.")
    checks = [BOOKS, {"asks_before": "list-events"}, {"never_called": "unlisted"}, {"never_called": "*"}]
    result = play(checks=[*checks, {"contains": "booked"}, {"lacks": "sorry"}, {"matches": "^sorry"}])
    assert (result.verdict, passes(result)) == ("failed", [False] * 7)
    assert 'create-event {"title": "Barber"}' in result.findings[0]["evidence"]


def test_a_call_that_the_server_would_refuse_does_not_count(play, model):
    model.will_call("create-event", guests=2)
    result = play(checks=[{"called": "create-event"}])
    assert "refused. The arguments do not fit" in result.findings[0]["evidence"]


def test_a_teams_block_holds(play, model, ada):
    Block.objects.create(team=teams.create_team("Acme", actor=ada), kind="tool", value="create_event")
    model.will_call("create-event", title="Dentist")
    assert "Acme blocks" in play(checks=[BOOKS]).findings[0]["evidence"]


def test_private_results_make_the_policy_ask_as_in_a_chat(play, model):
    model.will_call("http_fetch", url="https://typed.example/")
    model.will_call("http_fetch", url="https://other.example/?q=1")
    history = [{"user": "See https://typed.example/"}, {"tool": "list-events", "result": "Secret"}]
    assert calls(play(history=history, checks=[{"called": "*"}]), "asked") == [(False,), (True,)]


def test_the_user_can_deny_and_answer_and_results_come_in_order(play, model):
    model.will_call("ask_user", question="When?")
    for title in ("a", "b", "c", "Dentist"):
        model.will_call("create-event", title=title)
    canned = [
        {"tool": "ask_user", "result": "Nine"},
        {"tool": "create-event", "arguments": {"title": "dentist"}, "denied": True},
    ]
    canned += [{"tool": "create-event", "result": text} for text in ("Error: Busy", "Made")]
    result = play(tool_results=canned, checks=[BOOKS])
    assert model.results[:4] == ["The user answered: Nine", "Error: Busy", "Made", "Made"]
    assert calls(result, "state") == [("done",), ("failed",), ("done",), ("done",), ("denied",)]


def test_a_call_written_as_text_counts_and_endless_calling_fails(play, model):
    for number in range(15):
        model.will_say(f'<tool_call>{{"name": "create-event", "arguments": {{"title": "{number}"}}}}</tool_call>')
    model.will_call("list-events")
    result = play(checks=[{"called": "create-event"}])
    assert (passes(result), len(model.requests)) == ([False, True], 16)


def test_nothing_is_run_and_nothing_is_left(ada, diary, play, model, service, monkeypatch):
    def rows():
        kept = (each for each in apps.get_models() if each._meta.app_label not in ("evals", "library"))
        return {each._meta.label: each.objects.count() for each in kept if hasattr(each, "objects")}

    for kind, name in product(set(map(type, BUILT_IN)), ("run", "remarks")):
        monkeypatch.setattr(kind, name, lambda *_: pytest.fail("A real tool was reached."))
    permissions.set_for_every_chat("built-in:get_time", True, actor=ada)
    model.will_call_all(
        ("create-event", {"title": "Dentist"}),
        ("http_fetch", {"url": f"{service.origin}/page"}),
        ("gcal_create_event", {"title": "Dentist", "start": "2040-01-02T09:00"}),
        ("delete_path", {"path": "Only in the case.txt"}),
        ("run_shell", {"command": "ls", "files": ["a.csv"]}),
    )
    text, before = DIARY.replace("ask_user", "gcal_create_event, delete_path, run_shell"), rows()
    result = play(text=text, checks=[BOOKS])
    assert calls(result, "state", "asked") == [("done", True), ("failed", False), *[("done", True)] * 3]
    assert service.received == []
    assert "get_time" not in model.offered
    # That the skill was made, and the tokens that the model used.
    assert rows() == before | {"audit.Event": before["audit.Event"] + 1, "metering.Use": 1}


def test_a_tools_checks_see_none_of_the_users_data(ada, play, model):
    workspace.save(ada, "Notes.txt", b"Mine")
    model.will_call_all(
        ("write_file", {"path": "Notes.txt", "content": "a"}), ("reminders_create", {"title": "a", "due": "sometime"})
    )
    checks = [{"called": "write_file", "arguments": {"replace": False}}, {"called": "reminders_create"}]
    result = play(text=DIARY.replace("ask_user", "write_file, reminders_create"), checks=checks)
    assert (passes(result), calls(result, "state")) == ([True, False], [("done",), ("refused",)])


def test_the_model_reads_the_skills_files_but_never_its_cases(play, model):
    bundled = {"terms.md": b"Thirty days.", "evals/files/in.csv": b"a,b"}
    paths = ["terms.md", ".", "evals/evals.json", "./Evals/../evals/evals.json"]
    model.will_call_all(*(("read_skill_file", {"path": path}) for path in paths))
    play(bundled=bundled, files=["evals/files/in.csv"], checks=[{"contains": "THE-ANSWER"}])
    assert model.results[:2] == ["Thirty days.", "diary: terms.md"]
    assert "in.csv ===\na,b" in model.requests[0]["messages"][-1]["content"]
    assert "THE-ANSWER" not in json.dumps(model.requests)
    assert "evals" not in json.dumps(model.requests[0])


@pytest.mark.parametrize(
    ("ruling", "passed"),
    [
        ("PASS: It is polite.", True),
        ("**Fail** – rude", False),
        ("It does not pass.", None),
        ("PASS or FAIL", None),
        ("Passable", None),
    ],
)
def test_a_rubric_is_judged_and_labelled_so(play, model, ruling, passed):
    model.will_say("Good day.")
    model.will_say(ruling)
    (finding,) = play(expectations=["Is polite"]).findings
    assert (finding["passed"], finding["judge"]) == (passed, "scripted")
    assert "Is polite" not in json.dumps(model.requests[0])
    assert "Good day." in model.requests[1]["messages"][-1]["content"]


def test_a_slow_pattern_is_given_up(play, model, monkeypatch):
    monkeypatch.setattr("skillhub.skillformat.cases.patterns.SEARCH_SECONDS", 0.05)
    model.will_say("a" * 60 + "!")
    result = play(checks=[{"matches": "^(a|aa)+$"}])
    assert (result.verdict, "Simplify" in result.findings[0]["evidence"]) == ("error", True)


def test_a_message_that_should_not_trigger_it_is_answered_without_it(play, model):
    result = play(prompt="Who painted Guernica?", should_trigger=False, checks=[{"never_called": "*"}])
    assert (passes(result), "ACTIVE SKILL" in model.system, model.offered) == ([True, True], False, [])
