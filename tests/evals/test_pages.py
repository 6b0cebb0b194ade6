"""Writing cases without JSON."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import QueryDict

from skillhub.chat import actions as chats
from skillhub.evals import actions
from skillhub.evals.forms import COLUMNS, CaseForm
from skillhub.library import actions as library
from skillhub.library import drafts
from skillhub.library.models import Draft, Skill
from skillhub.skillformat.cases.shapes import case_from
from skillhub.teams import actions as teams
from skillhub.tools import actions as tools
from tests.evals.conftest import DIARY
from tests.support.library import publish

FULL = {
    "name": "All of it",
    "prompt": "Book it\nplease",
    "should_trigger": False,
    "now": "2031-03-24T09:00",
    "time_zone": "Europe/Berlin",
    "files": ["evals/files/a.csv"],
    "history": [
        {"user": "Hi"},
        {"tool": "list-events", "arguments": {"day": "2"}, "result": "None"},
        {"assistant": "Yes?"},
    ],
    "tool_results": [{"tool": "a", "arguments": {"n": 2}, "result": "x\ny"}, {"tool": "b", "denied": True}],
    "checks": [{"called": "a", "arguments": {"t": {"$contains": "12"}}}, {"matches": "a b "}],
    "expected_output": "Books.",
    "expectations": ["Is brief", "Is kind"],
}
ONE_CHECK = {"prompt": "Book it", "checks-kind": "contains", "checks-text": "Booked", "checks-arguments": ""}


def cases_of(draft):
    return [entry.case.written() for entry in actions.read(Draft.objects.get(pk=draft.pk))[1].entries]


def test_opening_a_case_and_saving_it_changes_nothing():
    shown, data = CaseForm(None, FULL), QueryDict(mutable=True)
    data.update({field.name: field.value().replace("\n", "\r\n") for field in shown})
    for name, columns in COLUMNS.items():
        for column in columns:
            data.setlist(f"{name}-{column}", [row[column] for row in shown.rows[name]])
    sent = CaseForm(data, {})
    assert (sent.errors, sent.case) == ({}, case_from(FULL))


def test_a_refused_case_comes_back_as_it_was_typed(ada, diary):
    draft = drafts.open_skill(diary(), ada)
    for change, cause in (
        ({"checks-kind": "matches", "checks-text": "(typed"}, "Check 1: the pattern is not a regular expression"),
        ({"checks-kind": "called", "checks-arguments": "typed"}, "is not of the form name = value"),
        ({"checks-text": "", "name": "typed"}, "could never fail"),
        ({"time_zone": "typed"}, "There is no time zone"),
    ):
        page = ada.client.post(f"/drafts/{draft.pk}/tests/case", ONE_CHECK | change).text
        assert (cause in page, "typed" in page, cases_of(draft)) == (True, True, [])


def test_cases_are_added_imported_removed_put_back_and_saved(ada, diary):
    skill = diary()
    draft = drafts.open_skill(skill, ada)
    here = f"/drafts/{draft.pk}/tests"
    ada.client.post(f"{here}/case", ONE_CHECK)
    ada.client.post(f"{here}/messages", {"messages": "Rain?\r\n\r\n- Rain?\r\n 2. Snow?"})
    theirs = json.dumps({"evals": [{"id": 1, "prompt": "Move it", "assertions": ["Asks"]}]}).encode()
    ada.client.post(f"{here}/import", {"file": SimpleUploadedFile("evals.json", theirs)})
    before = cases_of(draft)
    assert [each["prompt"] for each in before] == ["Book it", "Move it", "Rain?", "Snow?"]
    ada.client.post(f"{here}/remove", {"case": actions.read(Draft.objects.get())[1].entries[3].key})
    assert cases_of(draft) == before[:3]
    ada.client.post(f"{here}/put-back")
    assert "Saved as version 2" in ada.client.post(f"{here}/save", follow=True).text
    listed = ada.api("get", f"skills/{skill.pk}/tests").json()["items"]
    assert [{key: value for key, value in each.items() if key != "path"} for each in listed] == before


def test_the_editor_names_a_broken_case(ada, diary):
    draft = drafts.open_skill(diary({"prompt": "Hi", "checks": [{"matches": "("}]}), ada)
    for path in ("", "/tests"):
        assert (
            "evals/evals.json: Case 1 (&quot;Hi&quot;) cannot run" in ada.client.get(f"/drafts/{draft.pk}{path}").text
        )


def turn_with(user, skill):
    library.set_enabled(skill, True, actor=user)
    chats.send_message(chat := chats.create_chat(actor=user), "/diary Book it")
    return chat.turns.get()


def test_a_turns_case_is_saved_at_once_unless_that_would_save_other_changes(ada, diary):
    skill = diary()
    path = f"/turns/{turn_with(ada, skill).pk}/case"
    ada.client.post(path, ONE_CHECK | {"home": skill.pk})
    skill = Skill.objects.get(pk=skill.pk)
    with drafts.editing(drafts.open_skill(skill, ada), writer="a") as draft:
        drafts.set_text(draft, DIARY + "Half a thought")
    ada.client.post(path, ONE_CHECK | {"home": skill.pk})
    assert (Skill.objects.get(pk=skill.pk).version.number, len(cases_of(draft))) == (2, 2)


def test_a_case_for_a_teams_skill_goes_into_a_fork_with_its_tools(ada, join):
    tools.create_tool(tools.Definition("create-event", "https://diary.example/e", method="POST"), actor=ada)
    shared = publish(team := teams.create_team("Acme", actor=ada), DIARY, ada)
    teams.join(team, bo := join("bo"), "member", accepted=True)
    here = bo.client.post(f"/turns/{turn_with(bo, shared).pk}/case", ONE_CHECK | {"home": shared.pk}).url
    bo.client.post(f"{here}/save")
    fork = Skill.objects.get(owner=bo)
    assert (fork.upstream, fork.bindings) == (shared.current, shared.current.bindings)
