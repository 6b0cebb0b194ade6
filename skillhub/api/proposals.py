"""Proposing skills to a team, and reviewing them."""

from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, a_file, described, one_of
from skillhub.api.root import ApiRequest
from skillhub.api.skills import numbered, own_or_agent
from skillhub.api.teams import own_team
from skillhub.core.downloads import ANY_FILE
from skillhub.library.files import StoredFiles
from skillhub.sharing import access, powers, proposals, reviewing
from skillhub.sharing.content import content_of
from skillhub.sharing.models import Comment, Proposal
from skillhub.teams.access import teams_of

router = Router(tags=["Proposals"])


class OwnSkill(shapes.Exact):
    skill: shapes.Id = Field(description="A skill of your own. Its current version goes, with its custom tools.")


class Previewed(OwnSkill):
    note: str = Field("", description="Unused. The body of a proposal can be previewed as it is.")


class NewProposal(OwnSkill):
    note: str = ""


class Edit(shapes.Exact):
    text: str
    files: shapes.Bundle | None = Field(None, description="By default, those of `base`.")
    base: shapes.Number = Field(description="The version that you started from.")
    note: str = ""


class Made(Schema):
    id: int
    gains: list[str] = Field(description="The power diff.")
    state: str
    skill: int = Field(description="The team's skill.")


class Verdict(shapes.Exact):
    approve: bool = Field(description="False requests changes.")
    comment: str = ""
    over: shapes.Number | None = Field(None, description="If the skill has moved on: the version you compared it with.")


class NewComment(shapes.Exact):
    text: str


class ProposalQuery(shapes.Paging):
    team: shapes.Id | None = None
    skill: shapes.Id | None = None
    proposer: shapes.Id | None = None
    state: Proposal.State | None = None
    inbox: bool = Field(False, description="Only those that wait for a decision that you may make.")


class Offer(Reply):
    skill: int | None = Field(description="The team's skill that it would change.")
    gains: list[str]
    losses: list[str]
    tools: list[shapes.ListedTool]
    at_once: bool = Field(description="Whether it would be published without review.")
    is_behind: bool
    refusal: str


class ListedProposal(Reply):
    id: int
    name: str
    state: str = one_of(Proposal.State)
    gains: list[str] = Field(description="The power diff.")
    note: str
    origin: str = Field(description="The repository or index that it came from, if any.")
    team: int
    skill: int
    revises: int | None
    proposer: shapes.Person | None
    reviewer: shapes.Person | None
    created_at: datetime
    decided_at: datetime | None


class ShownProposal(shapes.Content, ListedProposal):
    base: int | None
    against: int | None
    published: int | None
    losses: list[str]
    tools: list[shapes.ListedTool]
    diff: list[shapes.FileDiff]
    may_review: bool


class ShownComment(Reply):
    id: int
    author: shapes.Person | None
    text: str
    created_at: datetime


def _proposal(request: ApiRequest, proposal_id: int) -> Proposal:
    return get_object_or_404(access.visible_proposals(request.auth), pk=proposal_id)


def _summary(proposal: Proposal) -> dict[str, Any]:
    same = ("id", "name", "state", "gains", "note", "origin", "created_at", "decided_at")
    return {name: getattr(proposal, name) for name in same} | {
        "team": proposal.skill.team_id,
        "skill": proposal.skill_id,
        "revises": proposal.revises_id,
        "proposer": shapes.person(proposal.proposer),
        "reviewer": shapes.person(proposal.reviewer),
    }


def _comment(comment: Comment) -> dict[str, Any]:
    author = shapes.person(comment.author)
    return {"id": comment.pk, "author": author, "text": comment.text, "created_at": comment.created_at}


@router.post("teams/{int:team_id}/proposals", response=Made)
@shapes.only_among(teams_of, "team_id")
def propose(request: ApiRequest, team_id: int, body: NewProposal) -> Any:
    team = own_team(request, team_id)
    source = own_or_agent(request.auth, body.skill)
    return _summary(proposals.propose(team, actor=request.auth, source=source, note=body.note))


@router.post("teams/{int:team_id}/proposals/preview", response=described(Offer))
@shapes.only_among(teams_of, "team_id")
def preview(request: ApiRequest, team_id: int, body: Previewed) -> Any:
    """What proposing it would do. Saves nothing."""
    team = own_team(request, team_id)
    offer = proposals.preview(team, own_or_agent(request.auth, body.skill), request.auth)
    return {name: getattr(offer, name) for name in ("gains", "losses", "at_once", "is_behind", "refusal")} | {
        "skill": offer.skill.pk if offer.skill else None,
        "tools": shapes.tools(offer.content.file.name, offer.content.tools),
    }


@router.post("teams/{int:team_id}/proposals/for/{int:shared_skill_id}", response=Made)
@shapes.only_among(teams_of, "team_id")
def propose_edit(request: ApiRequest, team_id: int, shared_skill_id: int, body: Edit) -> Any:
    """A change to the team's skill, without a fork."""
    team = own_team(request, team_id)
    skill = get_object_or_404(access.library_skills(request.auth), pk=shared_skill_id, team=team)
    base = numbered(skill, body.base)
    files = StoredFiles(base) if body.files is None else body.files
    made = proposals.propose_content(team, body.text, files, actor=request.auth, skill=skill, base=base, note=body.note)
    return _summary(made)


@router.get("proposals", response=described(Page[ListedProposal]))
def list_proposals(request: ApiRequest, query: Query[ProposalQuery]) -> Any:
    """Newest first."""
    wanted = {"skill__team": query.team, "skill": query.skill, "proposer": query.proposer, "state": query.state}
    found = (access.inbox if query.inbox else access.visible_proposals)(request.auth)
    found = found.filter(**{column: value for column, value in wanted.items() if value})
    return query.page(found.prefetch_related("skill", "content", "proposer", "reviewer"), _summary)


@router.get("proposals/{int:proposal_id}", response=described(ShownProposal))
def read_proposal(request: ApiRequest, proposal_id: int) -> Any:
    """Its diff, gains and losses are against the version `against`: the newest, or the one that it replaced."""
    proposal = _proposal(request, proposal_id)
    skill, new, published = proposal.skill, proposal.content, proposal.published
    old = access.versions_of(skill).filter(number__lt=published.number).first() if published else skill.current
    numbers = {"base": proposal.base, "against": old, "published": published}
    return {
        **_summary(proposal),
        **{name: version.number if version else None for name, version in numbers.items()},
        **shapes.content(new),
        "gains": powers.gains(old, new),
        "losses": powers.losses(old, new),
        "tools": shapes.tools(proposal.name, content_of(new).tools),
        "diff": shapes.diff(old, new),
        "may_review": access.may_review(proposal, request.auth),
    }


@router.get("proposals/{int:proposal_id}/file", openapi_extra=a_file(ANY_FILE))
def read_proposed_file(request: ApiRequest, proposal_id: int, path: str = "") -> HttpResponse:
    return shapes.download(StoredFiles(_proposal(request, proposal_id).content), path)


@router.post("proposals/{int:proposal_id}/decision", response=described(ListedProposal))
def decide_proposal(request: ApiRequest, proposal_id: int, body: Verdict) -> Any:
    """403 unless you may review it; 409 if it has been decided, or the skill has moved on since `over`."""
    proposal = _proposal(request, proposal_id)
    if body.approve:
        return _summary(reviewing.approve(proposal, actor=request.auth, comment=body.comment, over=body.over))
    return _summary(reviewing.request_changes(proposal, actor=request.auth, comment=body.comment))


@router.post("proposals/{int:proposal_id}/close", response=described(ListedProposal))
def close_proposal(request: ApiRequest, proposal_id: int) -> Any:
    return _summary(reviewing.close(_proposal(request, proposal_id), actor=request.auth))


@router.get("proposals/{int:proposal_id}/comments", response=described(Page[ShownComment]))
def list_comments(request: ApiRequest, proposal_id: int, query: Query[shapes.Paging]) -> Any:
    return query.page(_proposal(request, proposal_id).comments.select_related("author"), _comment)


@router.post("proposals/{int:proposal_id}/comments", response=described(ShownComment))
@shapes.only_among(access.visible_proposals, "proposal_id")
def add_comment(request: ApiRequest, proposal_id: int, body: NewComment) -> Any:
    return _comment(reviewing.comment(_proposal(request, proposal_id), body.text, actor=request.auth))
