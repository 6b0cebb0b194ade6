"""The libraries of the caller's teams. A team skill's text, versions and files are under `skills/{id}`."""

from datetime import datetime
from typing import Any, Literal

from django.db import transaction
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router

from skillhub.accounts.models import User
from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, described
from skillhub.api.root import ApiRequest
from skillhub.api.skills import Shown, numbered
from skillhub.library.lint import Kind
from skillhub.library.models import Skill
from skillhub.sharing import access, browsing, curation, following
from skillhub.sharing.content import content_of

router = Router(tags=["Library"])


class Search(shapes.Paging):
    q: str = ""
    team: shapes.Id | None = None
    tag: str = ""
    author: shapes.Id | None = None
    type: Kind | Literal["agent"] | None = None
    withdrawn: bool = Field(False, description="Only the withdrawn skills, which are otherwise left out.")
    sort: Literal["name", "use", "newest"] | None = Field(None, description="By default, the best match or by name.")


class Subscription(shapes.Exact):
    pin: shapes.Number | None = Field(None, description="The version to stay on. Without one, you follow the skill.")


class Curation(shapes.Exact):
    deprecation: str | None = Field(None, description="Why, or what to use instead. Empty takes it back.")
    withdrawn: bool | None = None
    recommended: bool | None = None
    tags: list[str] | None = None
    editors: list[shapes.Id] | None = Field(None, max_length=1000, description="Members' ids.")


class Listing(Reply):
    id: int
    name: str
    description: str
    enabled: bool
    deprecation: str
    withdrawn: bool
    recommended: bool
    team: int
    version: int
    author: shapes.Person | None
    type: Kind | Literal["agent"]
    tags: list[str]
    uses: int = Field(description="In the last 30 days.")
    published_at: datetime


class Facet(Reply):
    id: int
    name: str
    count: int


class Listings(Page[Listing]):
    teams: list[Facet]
    authors: list[Facet]
    tags: dict[str, int]
    types: dict[str, int]


class HeldVersion(Reply):
    version: int
    follows: bool


class WaitingUpdate(Reply):
    version: int
    gains: list[str]


class ShownListing(Listing):
    tools: list[shapes.ListedTool]
    editors: list[shapes.Person]
    may_edit: bool
    subscription: HeldVersion | None
    update: WaitingUpdate | None


class Fork(Reply):
    id: int
    name: str


def _skill(request: ApiRequest, skill_id: int) -> Skill:
    return get_object_or_404(access.library_skills(request.auth), pk=skill_id)


def _listed(skill: Skill) -> dict[str, Any]:
    same, listing = ("id", "name", "description", "enabled", "deprecation", "withdrawn", "recommended"), skill.listing
    return {name: getattr(skill, name) for name in same} | {
        "team": skill.team_id,
        "version": skill.version.number,
        "author": shapes.person(listing.author),
        "type": listing.kind,
        "tags": [tag.name for tag in listing.tags.all()],
        "uses": listing.uses,
        "published_at": listing.published_at,
    }


def _described(request: ApiRequest, skill_id: int) -> dict[str, Any]:
    skill = _skill(request, skill_id)
    held, update = following.subscription_of(skill, request.auth), following.update_for(skill, request.auth)
    return _listed(skill) | {
        "tools": shapes.tools(skill.name, content_of(skill.version).tools),
        "editors": [shapes.person(user) for user in skill.listing.editors.order_by("email")],
        "may_edit": access.may_edit(skill, request.auth),
        "subscription": {"version": held.version.number, "follows": held.follows} if held else None,
        "update": {"version": update.newest.number, "gains": update.gains} if update else None,
    }


@router.get("library", response=described(Listings))
def browse(request: ApiRequest, query: Query[Search]) -> Any:
    same = {name: getattr(query, name) for name in ("team", "tag", "author", "withdrawn")}
    filters = browsing.Filters(words=query.q, kind=query.type or "", sort=query.sort or "", **same)
    found = browsing.browse(request.auth, filters, query.offset, query.limit)
    return {
        "items": [_listed(skill) for skill in found.skills],
        "count": found.count,
        "teams": [{"id": team.pk, "name": team.name, "count": count} for team, count in found.teams],
        "authors": [{"id": user.pk, "name": str(user), "count": count} for user, count in found.authors],
        "tags": dict(found.tags),
        "types": dict(found.kinds),
    }


@router.get("library/{int:shared_skill_id}", response=described(ShownListing))
def read_listing(request: ApiRequest, shared_skill_id: int) -> Any:
    return _described(request, shared_skill_id)


@router.patch("library/{int:shared_skill_id}", response=described(ShownListing))
@shapes.only_among(access.library_skills, "shared_skill_id", may=access.may_edit)
@transaction.atomic
def curate(request: ApiRequest, shared_skill_id: int, body: Curation) -> Any:
    """All of it or none."""
    skill, actor = _skill(request, shared_skill_id), request.auth
    if body.editors is not None:
        curation.set_editors(skill, [User(pk=pk) for pk in body.editors], actor=actor)
    if body.tags is not None:
        curation.set_tags(skill, body.tags, actor=actor)
    if body.deprecation is not None:
        curation.deprecate(skill, body.deprecation, actor=actor)
    if body.withdrawn is not None:
        (curation.withdraw if body.withdrawn else curation.reinstate)(skill, actor=actor)
    if body.recommended is not None:
        curation.recommend(skill, body.recommended, actor=actor)
    return _described(request, shared_skill_id)


@router.post("library/{int:shared_skill_id}/versions/{int:number}/restore", response=described(shapes.Restored))
def roll_back(request: ApiRequest, shared_skill_id: int, number: int) -> Any:
    """Publishes that version again, as a new one."""
    skill = _skill(request, shared_skill_id)
    return {"version": curation.roll_back(skill, numbered(skill, number), actor=request.auth).number}


@router.put("library/{int:shared_skill_id}/subscription", response=described(ShownListing))
@shapes.only_among(access.library_skills, "shared_skill_id")
def follow_or_pin(request: ApiRequest, shared_skill_id: int, body: Subscription) -> Any:
    skill = _skill(request, shared_skill_id)
    if body.pin:
        following.pin(skill, numbered(skill, body.pin), actor=request.auth)
    else:
        following.follow(skill, actor=request.auth)
    return _described(request, shared_skill_id)


@router.post("library/{int:shared_skill_id}/subscription/accept", response=described(ShownListing))
@shapes.only_among(access.library_skills, "shared_skill_id")
def accept_update(request: ApiRequest, shared_skill_id: int, body: Shown) -> Any:
    skill = _skill(request, shared_skill_id)
    following.accept_update(skill, numbered(skill, body.version), actor=request.auth)
    return _described(request, shared_skill_id)


@router.post("library/{int:shared_skill_id}/fork", response=described(Fork))
def fork(request: ApiRequest, shared_skill_id: int) -> Any:
    """Your own copy of the version that you run."""
    copy = following.fork(_skill(request, shared_skill_id), actor=request.auth)
    return {"id": copy.pk, "name": copy.name}
