"""What the team gets when a source changes."""

import pytest

from skillhub.library.models import Skill
from skillhub.mirrors import actions
from skillhub.sharing import proposals, reviewing
from skillhub.sharing.models import Proposal
from tests.mirrors.steps import approve_all, states, told, waiting
from tests.support.sources import skill

TONE = "tone/SKILL.md"


@pytest.fixture
def mirror(repo, follow, ada):
    """Two approved skills."""
    repo.commit({TONE: skill("tone"), "desk/SKILL.md": skill("desk")})
    mirror = follow(repo.url)
    approve_all(ada)
    told(ada)
    return mirror


@pytest.fixture
def push(repo, mirror, check):
    return lambda files: (repo.commit(files), states(check(mirror)))[1]


def live(slug):
    return Skill.objects.get(team__isnull=False, slug=slug).version.text


def test_a_check_sends_one_notification_and_a_quiet_one_none(host, follow, check, ada, maxi, bo):
    host.index("", {f"s{number}": skill(f"s{number}") for number in range(9)} | {"bad": ""})
    mirror = check(follow(host.origin))
    assert told(ada) == told(maxi) == [f"Skills from {mirror.label}: 9 to review, 1 could not be read."]
    assert told(bo) == []


def test_a_newer_change_supersedes_an_open_proposal(push):
    push({TONE: skill("tone", "Two.")})
    push({"tone/notes.md": "More."})
    assert list(Proposal.objects.values_list("state", flat=True)[:2]) == ["open", "superseded"]
    assert (set(waiting()), live("tone")) == ({"tone"}, skill("tone"))


@pytest.mark.parametrize("refuse", [reviewing.close, reviewing.request_changes])
def test_what_was_refused_is_not_proposed_again_until_it_changes(push, mirror, repo, follow, ada, refuse):
    push({TONE: skill("tone", "Two.")})
    refuse(waiting()["tone"], actor=ada)
    push({"README.md": "Another commit."})
    actions.remove(mirror, actor=ada)
    again = follow(repo.url)
    assert (waiting(), states(again)) == ({}, {"tone": "followed", "desk": "followed"})
    actions.remove(again, actor=ada)
    actions.restore(mirror, actor=ada)
    push({TONE: skill("tone", "Three.")})
    assert set(waiting()) == {"tone"}


def test_a_change_that_is_taken_back_cannot_be_approved_unless_it_returns(push):
    push({TONE: skill("tone", "Two.")})
    push({TONE: skill("tone")})
    assert waiting() == {}
    push({TONE: skill("tone", "Two.")})
    assert set(waiting()) == {"tone"}


def test_a_skill_that_vanishes_is_reported_once_and_kept(push, ada):
    assert push({TONE: None}) == push({"README.md": "Hi"}) == {"tone": "gone", "desk": "followed"}
    assert [text.rpartition(": ")[2] for text in told(ada)] == ["1 gone from the source."]
    assert live("tone") == skill("tone")
    assert (push({TONE: skill("tone")})["tone"], waiting()) == ("followed", {})


def test_a_broken_skill_spares_the_rest_and_keeps_its_last_good_copy(push, mirror):
    assert push({TONE: b"\0\1\2", "desk/SKILL.md": skill("desk", "Two.")}) == {"tone": "broken", "desk": "followed"}
    assert (set(waiting()), live("tone")) == ({"desk"}, skill("tone"))
    assert mirror.items.get(slug="tone").problem
    assert (push({TONE: skill("tone")})["tone"], set(waiting())) == ("followed", {"desk"})


def test_a_moved_skill_is_the_same_and_a_renamed_one_is_another(push):
    assert (push({TONE: None, "in/tone/SKILL.md": skill("tone")})["tone"], waiting()) == ("followed", {})
    assert push({"desk/SKILL.md": skill("seat")}) == {"tone": "followed", "desk": "gone", "seat": "followed"}


def test_of_two_with_one_name_the_first_stays_and_a_mere_copy_is_no_fault(push):
    assert push({"a/tone/SKILL.md": skill("tone")}) == {"tone": "followed", "desk": "followed"}
    assert (push({"a/tone/SKILL.md": skill("tone", "Other.")})["a/tone/SKILL.md"], waiting()) == ("taken", {})


def test_a_source_never_takes_over_a_members_skill(push, mirror, team, ada, bo, check):
    ours = proposals.propose_content(team, skill("ours", "Ours."), {}, actor=bo)
    reviewing.approve(ours, actor=ada)
    asked = proposals.propose_content(team, skill("asked", "Ours."), {}, actor=bo)
    found = push({"ours/SKILL.md": skill("ours"), "asked/SKILL.md": skill("asked")})
    assert (found["ours"], found["asked"], waiting()) == ("taken", "taken", {"asked": asked})
    assert 'has a skill named "ours" from one of its members' in mirror.items.get(slug="ours").problem
    reviewing.close(asked, actor=ada)
    assert (states(check(mirror))["asked"], waiting()["asked"].origin) == ("followed", mirror.label)


def test_a_source_never_takes_over_the_skill_of_another(mirror, host, follow):
    host.index("/other", {"tone": skill("tone", "Theirs.")})
    assert mirror.label in follow(f"{host.origin}/other").items.get(state="taken").problem
    assert waiting() == {}


def test_it_cannot_undo_the_teams_own_change_unnoticed(push, team, ada, bo):
    reviewing.approve(proposals.propose_content(team, skill("tone", "Ours."), {}, actor=bo), actor=ada)
    push({"README.md": "Hi"})
    assert waiting() == {}
    push({TONE: skill("tone", "Theirs.")})
    with pytest.raises(reviewing.MovedOn):
        reviewing.approve(waiting()["tone"], actor=ada)


def test_even_a_team_of_one_reviews_what_gains_power(host, team, ada, check):
    host.index("", {"tone": skill("tone"), "web": skill("web", more="allowed-tools: http_fetch\n")})
    check(actions.follow(team, host.origin, actor=ada))
    assert (live("tone"), set(waiting())) == (skill("tone"), {"web"})
    assert told(ada)[0].endswith("1 to review, 1 published.")
