import pytest

from skillhub.library import actions as library
from skillhub.library.models import Draft, Skill
from skillhub.sharing import proposals, reviewing
from skillhub.sharing.models import Proposal
from skillhub.studio import changes
from skillhub.teams import actions as teams
from skillhub.teams.models import Membership
from skillhub.tools import actions as tools
from skillhub.tools.shared.models import FrozenTool
from tests.library_pages.visits import hidden, open_draft, post, press_propose, read, submit, text, words
from tests.support.library import publish

KEYED = {"name": "stock", "headers": "X-Key: hunter2hunter2"}


def propose(team, actor, body="Be kind.", files=None):
    return proposals.propose_content(team, text(body=body), files or {}, actor=actor)


def test_publishing_shows_what_would_be_shared_and_shares_nothing_yet(team, bo):
    tools.create_tool(tools.Definition(url="https://shop.example/s", **KEYED), actor=bo)
    own = library.create_skill(text(tools="stock, nowhere"), files={"run.py": b"print(1)"}, actor=bo)
    page = read(bo, f"/skills/{own.pk}/publish")
    for expected in (
        "now reaches shop.example",
        "adds a script",
        "nowhere is no tool that you have",
        "X-Key",
        "print(1)",
    ):
        assert expected in page
    assert "hunter2" not in page
    assert not FrozenTool.objects.exists()
    assert not Skill.objects.filter(team=team).exists()


def test_what_changed_after_the_preview_is_shown_again_with_the_note(team, bo):
    tool = tools.create_tool(tools.Definition(url="https://shop.example/s", **KEYED), actor=bo)
    path = f"/skills/{library.create_skill(text(tools='stock'), actor=bo).pk}/publish"
    seen = hidden(bo, path, "seen")
    tools.change_tool(tool, tools.Definition(url="https://other.example/s", **KEYED))
    page = words(post(bo, path, seen=seen, note="My note"))
    assert all(expected in page for expected in ("nothing was shared", "My note", "other.example"))
    assert not Proposal.objects.exists()
    assert submit(bo, path, note="My note").note == "My note"
    assert "Nothing has changed since this was last proposed" in read(bo, path)


def test_publishing_needs_a_team_of_ones_own_and_a_team_of_one_does_not_wait(team, join):
    solo = join("solo")
    path = f"/skills/{library.create_skill(text(), actor=solo).pk}/publish"
    assert "Make a team" in read(solo, path)
    assert f"/teams?next={path}" in solo.client.get(path).text
    assert post(solo, path, team=team.pk).status_code == 404
    teams.create_team("Solo", actor=solo)
    assert "Published as version 1" in words(post(solo, path, seen=hidden(solo, path, "seen")))


def test_the_page_leads_with_the_power_diff_and_shows_a_tool_old_against_new(ada, team, bo):
    tool = tools.create_tool(tools.Definition(url="https://shop.example/s", **KEYED), actor=bo)
    own = library.create_skill(text(tools="stock"), actor=bo)
    reviewing.approve(proposals.propose(team, actor=bo, source=own), actor=ada)
    tools.change_tool(tool, tools.Definition(url="https://other.example/s", **KEYED))
    library.change_skill(own, text(body="Be\u200b kind.", tools="stock"), actor=bo)
    reply = ada.client.get(proposals.propose(team, actor=bo, source=own).path)
    order = [
        "now reaches other.example",
        "A hidden character",
        "<del>https://shop.example/s</del><ins>https://other",
        "Be brief.",
    ]
    places = [reply.text.index(each) for each in order]
    assert places == sorted(places)
    assert "hunter2" not in reply.text


def test_an_approval_is_of_the_comparison_that_was_shown(ada, team, bo, maxi):
    publish(team, text(), ada)
    proposal = propose(team, bo)
    over = hidden(ada, proposal.path, "over")
    publish(team, text(body="Be quick."), maxi)
    page = words(post(ada, proposal.path, answer="approve", over=over, comment="Fine by me"))
    assert all(expected in page for expected in ("is at version 2 now", "− Be quick.", "Fine by me"))
    assert Proposal.objects.get(pk=proposal.pk).state == "open"
    page = words(post(ada, proposal.path, answer="approve", over=hidden(ada, proposal.path, "over")))
    assert "This became version 3" in page
    assert "− Be quick." in page


@pytest.mark.parametrize("meanwhile", ["revised", "closed", "demoted", "too long"])
def test_a_refused_answer_keeps_the_comment(ada, team, bo, maxi, meanwhile):
    proposal, comment = propose(team, bo), "My thoughts. " * (1000 if meanwhile == "too long" else 1) + "End."
    if meanwhile == "revised":
        propose(team, bo, "Be other.")
    elif meanwhile == "closed":
        reviewing.close(proposal, actor=bo)
    elif meanwhile == "demoted":
        Membership.objects.filter(user=maxi).update(role="member")
    reply = post(maxi, proposal.path, answer="approve", comment=comment)
    assert f"{comment}</textarea>" in reply.text
    assert 'role="alert"' in reply.text
    assert not Proposal.objects.filter(state="approved").exists()


def test_only_those_who_may_decide_are_offered_to(ada, team, bo, member):
    path = propose(team, bo).path
    answers = {
        user.email[:2]: [each for each in ("approve", "close") if f'value="{each}"' in user.client.get(path).text]
        for user in (ada, bo, member("cy"))
    }
    assert answers == {"ad": ["approve", "close"], "bo": ["close"], "cy": []}
    assert ada.client.get(f"{path}/revise").status_code == 403


def test_a_diff_too_large_says_so_and_offers_the_files(ada, team, bo):
    lines = "".join(f"line {number}\n" for number in range(changes.MAX_LINES))
    proposal = propose(team, bo, files={"a.txt": lines.encode(), "b.txt": b"the end", "c.txt": b"x" * 2**21})
    reply = ada.client.get(proposal.path)
    assert reply.text.count("<tr data-kind") == changes.MAX_LINES
    assert words(reply).count("Not all of this can be shown") == 1
    assert f'href="{proposal.path}/file?path=b.txt">New file' in reply.text
    assert "the end" in read(ada, f"{proposal.path}/file", path="b.txt")
    assert len(ada.client.get(f"{proposal.path}/file?path=c.txt&download").content) == 2**21


def test_a_proposal_is_reopened_with_its_files_and_revised(ada, team, bo):
    first = propose(team, bo, files={"terms.md": b"Terms"})
    post(ada, first.path, answer="request-changes", comment="Shorter, please")
    draft = open_draft(bo, f"{first.path}/revise")
    assert "Be kind." in read(bo, f"/drafts/{draft.pk}")
    path = press_propose(bo, draft, text(body="Kind."))["HX-Redirect"]
    assert open_draft(bo, f"{first.path}/revise") == draft
    second = submit(bo, path)
    assert (second.revises, list(second.content.manifest)) == (first, ["terms.md"])
    assert "Unsaved drafts" not in read(bo, "/skills")
    page = read(ada, second.path, since="")
    assert all(expected in page for expected in ("− Be kind.", "+ Kind.", "requested changes", "Shorter, please"))
    assert "This is an earlier revision" in read(ada, first.path)


def test_a_refused_draft_is_kept_and_the_teams_skill_untouched(ada, team, bo):
    skill = publish(team, text(), ada)
    draft = open_draft(ada, f"/library/{skill.pk}/edit")
    assert "Nothing has changed" in read(ada, press_propose(ada, draft, text())["HX-Redirect"])
    assert press_propose(ada, draft, "---\nname: [\n").status_code == 422
    assert Draft.objects.get().text == "---\nname: [\n"
    path = press_propose(ada, draft, text(body="Be kind."))["HX-Redirect"]
    assert "Shorten it" in words(post(ada, path, seen=hidden(ada, path, "seen"), note="n" * 10_001))
    assert "Be kind." in read(ada, f"/drafts/{draft.pk}")
    assert Skill.objects.get(pk=skill.pk).version.number == 1


def test_a_draft_can_take_in_what_the_team_published_meanwhile(ada, team, maxi):
    skill = publish(team, text(body="One.\n\nTwo.\n\nThree."), ada)
    draft = open_draft(ada, f"/library/{skill.pk}/edit")
    path = press_propose(ada, draft, text(body="Mine.\n\nTwo.\n\nThree."))["HX-Redirect"]
    publish(team, text(body="One.\n\nTwo.\n\nTheirs."), maxi, {"new.md": b"New"})
    assert "has moved on to version 2" in read(ada, path)
    post(ada, f"/drafts/{draft.pk}/catch-up")
    proposal = submit(ada, path)
    assert (proposal.content.text, proposal.base.number) == (text(body="Mine.\n\nTwo.\n\nTheirs."), 2)
    assert list(proposal.content.manifest) == ["new.md"]


def test_a_draft_shows_nothing_that_the_team_published_after_one_left(ada, team, maxi):
    draft = open_draft(maxi, f"/library/{publish(team, text(), ada).pk}/edit")
    press_propose(maxi, draft, text(body="Mine."))
    teams.leave(team, maxi)
    publish(team, text(body="Confidential."), ada)
    page = read(maxi, f"/drafts/{draft.pk}")
    assert "Mine." in page
    assert "Confidential" not in page
    assert {post(maxi, f"/drafts/{draft.pk}/{each}").status_code for each in ("propose", "catch-up")} == {404}


def test_making_a_team_leads_back_to_where_it_was_missed(join):
    solo = join("solo")
    assert solo.client.post("/teams?next=/skills", {"name": "One"}).url == "/skills"
    assert solo.client.post("/teams?next=//example.com", {"name": "Two"}).url.startswith("/teams/")
