"""Runs: triggering, repeats, comparing, limits and recovery."""

import json
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from skillhub.connectors.models import ChatModel
from skillhub.core.errors import Conflict
from skillhub.evals import actions, editing, sweep, tasks
from skillhub.evals.models import Run
from skillhub.library import actions as library
from skillhub.library import drafts
from skillhub.metering import limits
from skillhub.metering.models import Use
from skillhub.skillformat.cases.shapes import case_from
from tests.evals.conftest import DIARY, finish, results

SAYS_YES = {"prompt": "Book it", "checks": [{"contains": "yes"}]}
PARKING = "---\nname: Parking\ndescription: Reserves a parking space in the garage.\nexamples: [{}]\n---\nAsk.\n"


def verdicts(run):
    return [each.verdict for each in results(run)]


def test_an_example_is_held_out_so_that_it_can_fail(ada):
    text = PARKING.format("Reserve a parking space for me, Zebras adore marmalade")
    actions.start(library.create_skill(text, actor=ada, enabled=True).version, actor=ada)
    run = finish()
    assert (verdicts(run), run.passed) == (["passed", "failed"], False)


def test_triggering_meets_the_users_other_skills_and_needs_no_model(ada, diary, model):
    library.create_skill(PARKING.format(""), actor=ada, enabled=True)
    cases = [
        {"prompt": "Reserve a parking space in the garage", "should_trigger": True},
        {"prompt": "/diary anything", "should_trigger": True} | {"checks": SAYS_YES["checks"]},
        {"prompt": "Go ahead", "should_trigger": True, "history": [{"user": "Book it"}, {"assistant": "Shall I?"}]},
        SAYS_YES,
    ]
    actions.start(diary(*cases).version, actor=ada, triggers_only=True)
    run = finish()
    assert (verdicts(run), model.requests) == (["failed", "passed", "passed"], [])
    assert "It went to Parking." in results(run)[0].findings[0]["evidence"]


def test_repeats_give_pass_rates_with_and_without_the_skill(ada, diary, model):
    skill = diary(SAYS_YES, {"prompt": "/diary", "should_trigger": True})
    for answer in ("yes", "yes", "no", "no", "no", "yes"):
        model.will_say(answer)
    started = ada.api("post", f"skills/{skill.pk}/tests/runs", {"repeats": 3, "against": {"without": True}}).json()
    finish()
    run = ada.api("get", f"test-runs/{started['id']}").json()
    assert (run["state"], run["passed"], run["done"], run["total"]) == ("done", False, 7, 7)
    assert [(side["passed"], side["total"]) for side in run["cases"][1]["sides"]] == [(2, 3), (1, 3)]
    assert run["cases"][1]["trend"] == "better"
    assert [(side["pass_rate"], side["comparable_pass_rate"]) for side in run["sides"]] == [
        (0.75, 2 / 3),
        (1 / 3, 1 / 3),
    ]
    assert ["ACTIVE SKILL" in each["messages"][0]["content"] for each in model.requests] == [True] * 3 + [False] * 3
    assert ada.api("get", f"test-runs/{run['id']}/cases/2").json()["sides"][1][2]["transcript"] == [
        {"assistant": "yes"}
    ]


def test_two_versions_and_two_models_have_one_judge(ada, diary, model):
    skill = diary({"prompt": "Book it", "expectations": ["Is brief"]})
    library.change_skill(skill, DIARY + "Be brief.\n", actor=ada)
    other = ChatModel.objects.create(name="other", url=model.url)
    ada.api("post", f"skills/{skill.pk}/tests/runs", {"against": {"version": 1, "model": other.pk}})
    finish()
    asked = [(each["model"], "Be brief." in each["messages"][0]["content"]) for each in model.requests]
    assert asked == [("scripted", True), ("scripted", False), ("other", False), ("scripted", False)]


def test_a_draft_is_tested_as_it_was_at_the_start(ada, diary, model):
    draft = drafts.open_skill(diary(), ada)
    editing.add(draft, [case_from(SAYS_YES)])
    with drafts.editing(draft, writer="a") as draft:
        drafts.set_text(draft, DIARY + "Unsaved.\n")
    actions.start(draft, actor=ada)
    with drafts.editing(draft, writer="a") as draft:
        drafts.set_text(draft, DIARY + "Later.\n")
    drafts.save(draft, actor=ada)
    assert (finish().state, "Unsaved." in model.system) == ("done", True)


def test_a_broken_file_keeps_a_run_from_passing(ada, diary, model):
    model.will_say("yes")
    actions.start(diary(SAYS_YES, {"prompt": ""}).version, actor=ada)
    run = finish()
    assert (verdicts(run), run.passed, len(run.broken)) == (["passed"], False, 1)


def test_a_server_that_is_down_ends_the_run(ada, diary, model):
    for _ in range(10):
        model.will_fail(401, {"message": "Incorrect API key provided"})
    actions.start(diary(SAYS_YES).version, actor=ada, repeats=10)
    run = finish()
    assert (run.state, verdicts(run), "five times" in run.problem) == ("failed", ["error"] * 5, True)


def test_limits_are_refused_before_anything_is_queued(ada, diary):
    version = diary(*[SAYS_YES] * 101).version
    with pytest.raises(ValidationError, match="1010 conversations"):
        actions.start(version, actor=ada, repeats=10)
    with pytest.raises(ValidationError, match="No case says"):
        actions.start(version, actor=ada, triggers_only=True)
    for _ in range(3):
        actions.start(version, actor=ada)
    with pytest.raises(Conflict, match="three runs"):
        actions.start(version, actor=ada)
    ChatModel.objects.all().delete()
    with pytest.raises(ValidationError, match="No model"):
        actions.start(version, actor=ada)


class Crash(BaseException):
    pass


def test_after_a_crash_a_run_goes_on_where_it_was_but_not_for_ever(ada, diary, model, monkeypatch):
    def crash_after_one(*_):
        raise Crash

    monkeypatch.setattr(tasks.Outages, "note", crash_after_one)
    run = actions.start(diary(SAYS_YES).version, actor=ada, repeats=5)
    for done, state in ((1, "queued"), (2, "queued"), (3, "failed")):
        with pytest.raises(Crash):
            finish()
        Run.objects.update(touched_at=timezone.now() - timedelta(hours=1))
        sweep.sweep_test_runs()
        assert (len(results(run)), len(model.requests), Run.objects.get().state) == (done, done, state)


def test_old_runs_are_removed(ada, diary):
    version = diary(SAYS_YES).version
    old, new = (actions.start(version, actor=ada) for _ in range(2))
    finish()
    Run.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=31))
    sweep.purge_old_test_runs()
    assert list(Run.objects.all()) == [new]


def test_a_runs_page_takes_as_many_queries_for_many_cases(ada, diary, django_assert_max_num_queries):
    queries = json.dumps([{"query": f"<b>Word</b> {n}", "should_trigger": False} for n in range(60)]).encode()
    actions.start(diary(files={"evals/near.json": queries}).version, actor=ada)
    path = finish().path
    with django_assert_max_num_queries(14):
        page = ada.client.get(path).text
    assert ("60 of 60" in page, "<b>" in page) == (True, False)


def test_tests_count_as_token_use_and_end_at_the_limit(ada, join, diary, model):
    skill = diary(*[SAYS_YES] * 3)
    limits.set_limit(ada, 1, "month", actor=join("root", is_admin=True))
    actions.start(skill.version, actor=ada)
    run = finish()
    assert (run.state, len(results(run)), len(model.requests)) == ("failed", 1, 1)
    assert "The limit resets on" in run.problem
    assert list(Use.objects.values_list("user", "purpose", "calls")) == [(ada.pk, "test", 1)]
    with pytest.raises(ValidationError, match="The limit resets on"):
        actions.start(skill.version, actor=ada)


def test_a_runs_page_says_why_a_case_failed_and_compares_like_with_like(ada, diary, model):
    skill = diary(SAYS_YES, {"prompt": "/diary", "should_trigger": True})
    model.will_say("<b>Never</b>")
    model.will_say("Not without it")
    ada.api("post", f"skills/{skill.pk}/tests/runs", {"against": {"without": True}})
    page = ada.client.get(finish().path).text
    assert "Expected: The answer contains “yes” · It answered: &lt;b&gt;Never" in page
    assert "Not without it" not in page
    overall, shared = page.partition("<tfoot>")[2].split("In the cases that both ran")
    assert ("50%" in overall, shared.count(">0%<")) == (True, 2)
