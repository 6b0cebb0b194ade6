"""The behaviour diff, and teams that require it to pass."""

import json

import pytest

from skillhub.evals.models import Run
from skillhub.sharing import behaviour, proposals
from skillhub.teams import actions as teams
from tests.evals.conftest import cases_file, finish
from tests.support.library import publish

TONE = "---\nname: Tone\ndescription: Rewrites a letter politely.\n{}---\n{}\n"
PARKING = "---\nname: Parking\ndescription: Reserves a parking space in the garage.\nexamples: [{}]\n---\nAsk.\n"
SAYS_DONE = {"prompt": "Soften this", "checks": [{"contains": "done"}]}
SAYS_YES = {"prompt": "Is it kind?", "checks": [{"contains": "yes"}]}


@pytest.fixture
def team(ada, chat_model):
    return teams.create_team("Acme", actor=ada)


@pytest.fixture
def bo(team, join):
    teams.join(team, bo := join("bo"), "maintainer", accepted=True)
    return bo


def require(team, ada):
    assert ada.api("put", f"teams/{team.pk}", {"tests_required": True}).json()["tests_required"]
    team.refresh_from_db()


def propose(team, ada, *cases, body="Be kind.", more="", **options):
    return proposals.propose_content(team, TONE.format(more, body), cases_file(*cases), actor=ada, **options)


def approve(reviewer, proposal, **more):
    return reviewer.api("post", f"proposals/{proposal.pk}/decision", {"approve": True, **more})


def diff(reader, proposal):
    return reader.api("get", f"proposals/{proposal.pk}/behaviour").json()


def test_it_shows_what_got_worse_and_which_cases_were_altered(team, ada, bo, model):
    publish(team, TONE.format("", "Old."), ada, cases_file(SAYS_DONE, SAYS_YES, SAYS_YES | {"name": "Hard"}))
    Run.objects.all().delete()
    proposal = propose(team, ada, SAYS_DONE, SAYS_YES | {"checks": [{"lacks": "zzz"}]})
    model.will_say("No.")
    finish()
    cases = [(each["change"], each["trend"]) for each in diff(bo, proposal)["run"]["cases"]]
    assert cases == [("", "worse"), ("changed", ""), ("former", ""), ("removed", "")]
    page = bo.client.get(proposal.path).text
    assert ("Does not pass its tests" in page, "1 removed, 1 changed" in page) == (True, True)
    assert approve(bo, proposal).status_code == 200  # This team does not require it.


def test_taking_another_skills_message_is_shown_and_does_not_pass(team, ada, bo):
    near = json.dumps([{"query": "Find me a parking space", "should_trigger": True}]).encode()
    publish(team, PARKING.format("Reserve a parking space in the garage"), ada, {"evals/triggers.json": near})
    require(team, ada)
    examples = "[Find me a parking space, Find a parking space]"
    rival = f"---\nname: Valet\ndescription: Finds a parking space.\nexamples: {examples}\n---\nGo.\n"
    proposal = proposals.propose_content(team, rival, {}, actor=ada)
    finish()
    run = diff(bo, proposal)["run"]
    assert {"message": "Find me a parking space", "skill": "Parking", "is_lost": True} in run["taken"]
    assert (run["sides"][0]["pass_rate"], run["passed"], approve(bo, proposal).status_code) == (1, False, 409)
    assert "Takes it away" in bo.client.get(proposal.path).text


def test_approval_waits_for_a_pass_of_that_very_content(team, ada, bo):
    require(team, ada)
    first = propose(team, ada, SAYS_DONE)
    assert "have not finished" in approve(bo, first).json()["detail"]
    assert finish().passed
    second = propose(team, ada, SAYS_DONE, SAYS_YES)
    assert approve(bo, second).status_code == 409
    finish()
    assert "did not" in approve(bo, second).json()["detail"]
    untested = propose(team, ada)
    finish()
    assert "has none" in approve(bo, untested).json()["detail"]
    last = propose(team, ada, SAYS_DONE, body="Last.")
    finish()
    assert approve(bo, last).json()["state"] == "approved"


def test_a_newer_version_calls_for_a_new_run(team, ada, bo):
    require(team, ada)
    mine, theirs = propose(team, ada, SAYS_DONE), propose(team, bo, SAYS_DONE, body="Theirs.")
    finish()
    approve(ada, theirs)
    assert "new version" in approve(bo, mine, over=1).json()["detail"]
    bo.api("post", f"proposals/{mine.pk}/behaviour")
    finish()
    assert approve(bo, mine, over=1).status_code == 200


@pytest.mark.parametrize("origin", ["", "git.example/skills"])
def test_a_team_of_one_and_a_mirror_publish_only_once_it_passes(team, ada, origin):
    publish(team, TONE.format("", "Old."), ada)
    require(team, ada)
    failing = propose(team, ada, SAYS_YES, origin=origin)
    finish()
    assert (approve(ada, failing).status_code, failing.published) == (409, None)
    passing = propose(team, ada, SAYS_DONE, origin=origin)
    assert passing.state == "open"
    finish()
    passing.refresh_from_db()
    assert (passing.state, passing.at_once, passing.published.number) == ("approved", True, 2)


def test_the_page_is_refreshed_even_if_the_run_ends_while_its_progress_is_being_read(team, ada, monkeypatch):
    require(team, ada)
    proposal, shown_run = propose(team, ada, SAYS_DONE), behaviour.shown_run

    def once_it_has_ended(proposal):
        monkeypatch.setattr(behaviour, "shown_run", shown_run)
        finish()
        return shown_run(proposal)

    monkeypatch.setattr(behaviour, "shown_run", once_it_has_ended)
    assert ada.client.get(f"/proposals/{proposal.pk}/behaviour?open")["HX-Refresh"] == "true"


def test_a_mirror_spends_no_model_time_unasked_and_a_revision_stops_the_old_run(team, ada, bo):
    propose(team, ada, SAYS_DONE, origin="git.example/skills")
    assert not Run.objects.exists()
    for body in ("One.", "Two."):
        propose(team, ada, SAYS_DONE, body=body)
    assert [run.state for run in Run.objects.all()] == ["queued", "cancelled"]
