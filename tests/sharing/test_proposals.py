import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from skillhub.audit.models import Event
from skillhub.core.errors import Conflict
from skillhub.library import actions as library
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill
from skillhub.sharing import access, curation, following, proposals, reviewing
from skillhub.sharing.models import Proposal
from skillhub.teams import actions as teams
from skillhub.tools.shared.models import FrozenTool, SlotValue
from tests.sharing.texts import MAILING, add_tool, skill, told
from tests.support.library import publish


def offer(team, actor, text=None, **more):
    return proposals.propose_content(team, text or skill("Be kind."), {}, actor=actor, **more)


def test_a_proposal_waits_and_what_is_approved_is_what_was_proposed(team, ada, bo):
    own = library.create_skill(skill(), files={"a.md": b"one"}, actor=bo)
    proposal = proposals.propose(team, actor=bo, source=own, note="Ours.")
    library.change_skill(own, MAILING, files={"a.md": b"two"}, actor=bo)
    assert not access.library_skills(ada)
    assert told(ada) == ["bo@example.com proposed Tone to Acme."]

    reviewing.approve(proposal, actor=ada, comment="Thanks")
    version = access.approved_versions(team).get()
    assert (version.number, version.text, dict(StoredFiles(version))) == (1, skill(), {"a.md": b"one"})
    assert told(bo) == ["ada@example.com approved your proposal of Tone."]
    assert access.may_edit(version.skill, bo)
    logged = Event.objects.filter(team_id=team.pk, kind__in=["skill", "proposal"]).order_by("pk")
    expected = [(bo.pk, "opened", None), (ada.pk, "published", 1), (ada.pk, "approved", 1)]
    assert list(logged.values_list("user", "action", "skill_version")) == expected


@pytest.mark.parametrize(
    ("proposer", "text", "reviewers"),
    [
        ("bo", skill("New."), {"ada", "max", "eddy"}),
        ("bo", MAILING, {"ada", "max"}),
        ("bo", skill(name="Other"), {"ada", "max"}),
        ("eddy", skill("New."), {"ada", "max"}),
        ("ada", skill("New."), {"max", "eddy"}),
        ("ada", MAILING, {"max"}),
    ],
)
def test_who_reviews(team, ada, bo, maxi, member, join, proposer, text, reviewers):
    people = {"ada": ada, "bo": bo, "max": maxi, "eddy": member("eddy"), "root": join("root", is_admin=True)}
    publish(team, skill(), people["eddy"])
    proposal = offer(team, people[proposer], text)
    assert {name for name, user in people.items() if access.may_review(proposal, user)} == reviewers
    assert access.reviewer_ids(proposal) == {people[name].pk for name in reviewers}
    for name in people.keys() - reviewers:
        for decide in (reviewing.approve, reviewing.request_changes):
            with pytest.raises(PermissionDenied):
                decide(proposal, actor=people[name])


def test_a_sole_reviewer_approves_their_own_and_a_deactivated_one_does_not_count(team, ada, bo, maxi):
    proposal = offer(team, ada)
    assert not access.inbox(ada)
    maxi.is_active = False
    maxi.save()
    assert list(access.inbox(ada)) == [proposal]
    assert reviewing.approve(proposal, actor=ada).published.number == 1


def test_a_team_of_one_is_not_made_to_wait(team, ada):
    proposal = offer(team, ada, MAILING)
    assert (proposal.state, proposal.gains) == ("approved", ["can now send mail (outlook_send_mail)"])
    assert ada.api("post", f"proposals/{proposal.pk}/decision", {"approve": True}).status_code == 200
    assert ada.api("post", f"proposals/{proposal.pk}/decision", {"approve": False}).status_code == 409
    assert access.versions_of(proposal.skill).count() == 1


def test_with_review_off_only_a_change_to_someone_elses_skill_waits(team, ada, bo, maxi, member):
    team.review_required = False
    team.save()
    assert offer(team, bo, skill("1")).state == offer(team, bo, MAILING).state == "approved"
    assert offer(team, maxi, skill("2")).state == "approved"
    assert offer(team, member("cy"), skill("3")).state == "open"


@pytest.mark.parametrize(
    ("review", "alone", "text", "state"),
    [
        (True, False, skill(), "open"),
        (False, False, skill(), "approved"),
        (True, True, skill(), "approved"),
        (False, False, MAILING, "open"),
        (True, True, MAILING, "open"),
    ],
)
def test_a_repository_never_gains_power_unreviewed(team, ada, member, review, alone, text, state):
    team.review_required = review
    team.save()
    if not alone:
        member("bo")
    assert offer(team, ada, text, origin="github.com/a/b").state == state


def test_a_repository_gets_no_custom_tool_and_does_not_ask_twice(team, ada, bo):
    add_tool(ada)
    publish(team, skill(tools="track"), ada)
    text = skill(tools="track web_search")
    proposal = offer(team, ada, text, origin="github.com/a/b")
    assert proposal.content.bindings == {"web_search": "built-in:web_search"}
    reviewing.close(proposal, actor=ada)
    with pytest.raises(proposals.Unchanged):
        offer(team, ada, text, origin="github.com/a/b")


def test_proposing_again_replaces_the_proposal_and_carries_its_comments(team, ada, bo):
    own = library.create_skill(skill(), actor=bo)
    first = proposals.propose(team, actor=bo, source=own)
    with pytest.raises(proposals.Unchanged):
        proposals.propose(team, actor=bo, source=own)
    reviewing.request_changes(first, actor=ada, comment="Another name?")
    second = proposals.propose(team, actor=bo, source=library.change_skill(own, skill(name="Voice"), actor=bo))
    reviewing.comment(first, "From an old\r\ntab\0", actor=bo)
    assert [each.text for each in second.comments.all()] == ["Another name?", "From an old\ntab\ufffd"]
    assert (second.revises, told(ada)[-1]) == (first, "bo@example.com commented on Voice.")
    with pytest.raises(Conflict, match="replaced by a revision"):
        reviewing.approve(first, actor=ada)
    assert reviewing.approve(second, actor=ada).skill.slug == "voice"
    with pytest.raises(proposals.Unchanged, match="version 1"):
        proposals.propose(team, actor=bo, source=own)


def test_a_renamed_skill_stays_the_same_skill_in_each_of_two_teams(team, ada):
    own, other = library.create_skill(skill(), actor=ada), teams.create_team("Other", actor=ada)
    first = [proposals.propose(each, actor=ada, source=own).skill for each in (team, other)]
    library.change_skill(own, skill(name="Voice"), actor=ada)
    assert [proposals.propose(each, actor=ada, source=own).published.skill for each in (team, other)] == first
    assert {(each.slug, each.name) for each in access.library_skills(ada)} == {("tone", "Voice")}


def test_a_decision_is_made_once(team, ada, bo, maxi):
    proposal = offer(team, bo)
    reviewing.approve(proposal, actor=ada)
    for decide in (reviewing.approve, reviewing.request_changes, reviewing.close):
        with pytest.raises(Conflict, match="approved"):
            decide(proposal, actor=maxi)
    assert access.versions_of(proposal.skill).count() == 1


def test_a_proposal_that_is_behind_needs_a_fresh_look_and_may_need_another_reviewer(team, ada, bo, member):
    eddy = member("eddy")
    publish(team, MAILING, eddy)
    proposal = offer(team, bo, MAILING + "More.")
    assert access.may_review(proposal, eddy)
    publish(team, skill(), ada)
    assert Proposal.objects.get(pk=proposal.pk).gains == ["can now send mail (outlook_send_mail)"]
    with pytest.raises(PermissionDenied):
        reviewing.approve(proposal, actor=eddy, over=2)
    for over in (None, 1, 3):
        with pytest.raises(reviewing.MovedOn, match="version 2"):
            reviewing.approve(proposal, actor=ada, over=over)
    assert reviewing.approve(proposal, actor=ada, over=2).published.number == 3


def test_two_new_skills_of_one_name_do_not_silently_replace_each_other(team, ada, bo, member):
    first, second = offer(team, bo), offer(team, member("cy"), skill("Mine."))
    reviewing.approve(first, actor=ada)
    revised_since = offer(team, bo, skill("From an old draft."), skill=first.skill)
    for proposal in (second, revised_since):
        with pytest.raises(reviewing.MovedOn):
            reviewing.approve(proposal, actor=ada)


def test_a_stale_fork_is_not_published_at_once(team, ada):
    fork = following.fork(publish(team, skill(), ada), actor=ada)
    publish(team, skill("Newer."), ada)
    library.change_skill(fork, skill("Mine."), actor=ada)
    assert proposals.propose(team, actor=ada, source=fork).state == "open"


def test_a_preview_saves_nothing_and_a_changed_address_is_a_change(team, ada):
    tool = add_tool(ada, headers="X-Key: very-secret")
    own = library.create_skill(skill(tools="track nowhere"), actor=ada)
    preview = proposals.preview(team, own, ada)
    assert "now reaches api.example.com" in preview.gains
    assert (preview.content.tools.missing, preview.at_once) == (["nowhere"], True)
    assert [*FrozenTool.objects.all(), *SlotValue.objects.all(), *Skill.objects.filter(team=team)] == []
    assert proposals.propose(team, actor=ada, source=own).gains == preview.gains
    tool.url, tool.origin = "https://other.example/parcels", "https://other.example"
    tool.save()
    assert "now reaches other.example" in proposals.propose(team, actor=ada, source=own).gains


def test_only_ones_own_skill_goes_and_only_to_ones_own_team(team, ada, bo, join):
    zed, shared = join("zed"), publish(team, skill(), ada)
    theirs = library.create_skill(skill(), actor=zed)
    for actor, source in ((zed, theirs), (bo, theirs), (bo, shared)):
        with pytest.raises(PermissionDenied):
            proposals.propose(team, actor=actor, source=source)
    with pytest.raises(ValidationError):
        offer(teams.create_team("Z", actor=zed), zed, skill=shared)
    borrowed = offer(team, bo, skill(tools="track"), bindings={"track": f"custom:{add_tool(zed).pk}"})
    assert borrowed.content.bindings == {}
    with pytest.raises(PermissionDenied):
        library.change_skill(shared, MAILING, actor=ada)


def test_closing_and_commenting(team, ada, bo, member):
    proposal, cy = offer(team, bo), member("cy")
    for text in (" \n", "x" * 10_001):
        with pytest.raises(ValidationError):
            reviewing.comment(proposal, text, actor=cy)
    reviewing.comment(proposal, "Nice", actor=cy)
    with pytest.raises(PermissionDenied):
        reviewing.close(proposal, actor=cy)
    teams.leave(team, cy)
    reviewing.comment(proposal, "Never mind", actor=bo)
    assert reviewing.close(proposal, actor=bo).state == "closed"
    assert (told(cy), list(access.inbox(ada))) == ([], [])


def test_an_editor_who_left_is_none_on_coming_back(team, ada, bo):
    shared = publish(team, skill(), bo)
    teams.leave(team, bo)
    teams.join(team, bo, "member", accepted=True)
    with pytest.raises(PermissionDenied):
        curation.withdraw(shared, actor=bo)
