"""Approval is read from the library's rows, so these go through its own actions."""

import pytest

from skillhub.library import actions as library
from skillhub.library.binding import bind
from skillhub.sharing import curation, following, proposals, reviewing
from skillhub.tools.shared.access import by_refs
from skillhub.tools.shared.models import FrozenTool, SlotValue
from tests.shared_tools.steps import own_tool, set_team_secret


def skill_with_tool(author, site, name):
    own_tool(author, f"{site.origin}/{name}", name, headers="X-Key: the-authors")
    return library.create_skill(f"---\nname: {name}\ndescription: Does.\nallowed-tools: {name}\n---\nGo.", actor=author)


def tool_in(proposal):
    [tool] = by_refs(proposal.content.bindings.values()).values()
    return tool


@pytest.fixture
def cy(people, team, ada):
    ada.api("post", f"teams/{team.pk}/members", {"email": (cy := people("cy")).email, "role": "member"})
    return cy


def test_a_team_secret_reaches_a_tool_from_its_approval_until_its_withdrawal(ada, bo, cy, team, site):
    first, second = (proposals.propose(team, actor=bo, source=skill_with_tool(bo, site, name)) for name in "ab")
    reviewing.approve(first, actor=ada)
    set_team_secret(ada, tool_in(first), "the-teams")
    assert (tool_in(first).need(cy), bool(tool_in(second).need(cy))) == (None, True)
    reviewing.approve(second, actor=ada)
    second.skill.refresh_from_db()
    forked = bind([following.fork(second.skill, actor=cy)], cy)[0].found["b"]
    assert forked.need(cy) is None
    curation.withdraw(second.skill, actor=ada)
    assert forked.need(cy)


def test_a_preview_leaves_no_tool_and_no_key_behind(bo, team, site):
    assert proposals.preview(team, skill_with_tool(bo, site, "a"), bo).gains
    assert (FrozenTool.objects.count(), SlotValue.objects.count()) == (0, 0)


def test_a_tool_that_would_get_a_team_secret_says_so_and_waits_for_a_maintainer(ada, bo, team, site, other_site):
    team.review_required = False
    team.save()
    first = proposals.propose(team, actor=bo, source=skill_with_tool(bo, site, "a"))
    set_team_secret(ada, tool_in(first), "the-teams")
    gain = f"uses the team's secret for {site.host}"
    assert (first.at_once, gain in first.gains) == (True, False)

    new = proposals.propose(team, actor=bo, source=skill_with_tool(bo, site, "b"))
    text = first.content.text
    reworded = proposals.propose_content(team, text + " Now.", {}, actor=bo)
    edited = proposals.propose_content(team, text.replace("tools: a", "tools: a b"), {}, actor=bo)
    elsewhere = proposals.propose(team, actor=bo, source=skill_with_tool(bo, other_site, "c"))
    owners = proposals.propose(team, actor=ada, source=skill_with_tool(ada, site, "d"))
    outcomes = [(each.at_once, gain in each.gains) for each in (new, edited, reworded, elsewhere, owners)]
    assert outcomes == [(False, True), (False, True), (True, False), (True, False), (True, True)]
    assert bo.api("post", f"proposals/{new.pk}/decision", {"approve": True}).status_code == 403
