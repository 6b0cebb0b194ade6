"""A skill's history, bringing back a deleted one, and keeping a fork up to date."""

from base64 import b64encode
from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from skillhub.accounts.models import User
from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, a_file, described
from skillhub.api.root import ApiRequest
from skillhub.core.downloads import ANY_FILE
from skillhub.library import access, actions
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill, SkillVersion
from skillhub.sharing import access as sharing
from skillhub.sharing import following, powers

router = Router(tags=["Skills and tools"])


class Against(Schema):
    against: shapes.Number | None = Field(None, description="By default, the version before it.")


class Shown(shapes.Exact):
    version: shapes.Number = Field(description="The version whose changes you were shown.")


class DeletedSkill(Reply):
    id: int
    name: str
    deleted_at: datetime


class ListedVersion(Reply):
    number: int
    note: str
    author: shapes.Person | None
    created_at: datetime


class ShownVersion(shapes.Content, ListedVersion):
    pass


class Comparison(Reply):
    files: list[shapes.FileDiff]
    gains: list[str] | None = None
    losses: list[str] | None = None


class Upstream(Reply):
    skill: int
    base: int
    version: int
    gains: list[str]
    files: list[shapes.FileDiff]


class Merged(Reply):
    merged: Literal[True]


class Unmerged(Reply):
    merged: Literal[False]
    conflicts: list[str] = Field(description="Paths.")
    text: str
    files: dict[str, str] = Field(description="Path to content in Base64.")


def readable(user: User, skill_id: int) -> Skill:
    """Also a team's skill that is withdrawn, or that one of the user's own hides."""
    found = access.visible_skills(user).filter(pk=skill_id).first()
    return found or get_object_or_404(sharing.library_skills(user), pk=skill_id)


def own(user: User, skill_id: int) -> Skill:
    if found := access.own_skills(user).filter(pk=skill_id).first():
        return found
    if (skill := readable(user, skill_id)).team_id:
        raise PermissionDenied(
            _(
                "%(name)s is a team's skill, and this is for your own. Propose a change with `POST "
                "teams/%(team)s/proposals/for/%(id)s`, or fork it with `POST library/%(id)s/fork`."
            )
            % {"name": skill.name, "team": skill.team_id, "id": skill.pk}
        )
    raise PermissionDenied(
        _("%(name)s is built in, and this is for your own skills. Save a copy with `POST skills`.")
        % {"name": skill.name}
    )


def own_or_agent(user: User, skill_id: int) -> Skill:
    return access.own_agents(user).filter(pk=skill_id).first() or own(user, skill_id)


def numbered(skill: Skill, number: int) -> SkillVersion:
    if found := sharing.versions_of(skill).filter(number=number).first():
        return found
    newest = _(" Its newest is %(number)s.") % {"number": skill.current.number} if skill.current else ""
    raise HttpError(
        HTTPStatus.NOT_FOUND,
        _("%(name)s has no version %(number)s.%(newest)s") % {"name": skill.name, "number": number, "newest": newest},
    )


def _summary(version: SkillVersion) -> dict[str, Any]:
    author = shapes.person(version.author)
    return {"number": version.number, "note": version.note, "author": author, "created_at": version.created_at}


@router.get("skills/deleted", response=described(Page[DeletedSkill]))
def list_deleted(request: ApiRequest, query: Query[shapes.Paging]) -> Any:
    skills = access.deleted_skills(request.auth).order_by("-deleted_at")
    return query.page(skills, lambda skill: {"id": skill.pk, "name": skill.name, "deleted_at": skill.deleted_at})


@router.post("skills/{int:skill_id}/restore", response={HTTPStatus.NO_CONTENT: None})
def restore_skill(request: ApiRequest, skill_id: int) -> None:
    actions.restore_skill(get_object_or_404(Skill, owner=request.auth, pk=skill_id), actor=request.auth)


@router.get("skills/{int:skill_id}/versions", response=described(Page[ListedVersion]))
def list_versions(request: ApiRequest, skill_id: int, query: Query[shapes.Paging]) -> Any:
    versions = sharing.versions_of(readable(request.auth, skill_id)).select_related("author")
    return query.page(versions.defer("text", "manifest", "facts"), _summary)


@router.get("skills/{int:skill_id}/versions/{int:number}", response=described(ShownVersion))
def read_version(request: ApiRequest, skill_id: int, number: int) -> Any:
    version = numbered(readable(request.auth, skill_id), number)
    return _summary(version) | shapes.content(version)


@router.get("skills/{int:skill_id}/versions/{int:number}/file", openapi_extra=a_file(ANY_FILE))
def read_file(request: ApiRequest, skill_id: int, number: int, path: str = "") -> HttpResponse:
    return shapes.download(StoredFiles(numbered(readable(request.auth, skill_id), number)), path)


@router.get("skills/{int:skill_id}/versions/{int:number}/diff", response=described(Comparison))
def compare_versions(request: ApiRequest, skill_id: int, number: int, query: Query[Against]) -> Any:
    """For a team's skill, with the power diff."""
    skill = readable(request.auth, skill_id)
    new, against = numbered(skill, number), query.against or number - 1
    old = numbered(skill, against) if against else None
    power = {"gains": powers.gains(old, new), "losses": powers.losses(old, new)} if skill.team_id else {}
    return {"files": shapes.diff(old, new), **power}


@router.post("skills/{int:skill_id}/versions/{int:number}/restore", response=described(shapes.Restored))
def restore_version(request: ApiRequest, skill_id: int, number: int) -> Any:
    """As a new version of your own skill."""
    skill = own(request.auth, skill_id)
    return {"version": actions.restore_version(numbered(skill, number), actor=request.auth).version.number}


def upstream_of(skill: Skill) -> following.Update:
    if not (upstream := following.upstream_of(skill)):
        raise HttpError(
            HTTPStatus.NOT_FOUND, _("%(name)s is not a fork of a skill in a team of yours.") % {"name": skill.name}
        )
    return upstream


@router.get("skills/{int:skill_id}/upstream", response=described(Upstream))
def read_upstream(request: ApiRequest, skill_id: int) -> Any:
    """What has changed in the team's skill since yours was forked from it, or published as it."""
    upstream = upstream_of(own_or_agent(request.auth, skill_id))
    numbers = {"skill": upstream.skill.pk, "base": upstream.held.number, "version": upstream.newest.number}
    return numbers | {"gains": upstream.gains, "files": shapes.diff(upstream.held, upstream.newest)}


@router.post("skills/{int:skill_id}/upstream", response=described(Merged | Unmerged))
@shapes.only_among(access.own_skills_and_agents, "skill_id")
def take_upstream(request: ApiRequest, skill_id: int, body: Shown) -> Any:
    """Unless `merged`, nothing is saved: settle `text` and `files`, and PUT them with `upstream` set to the version."""
    skill = own_or_agent(request.auth, skill_id)
    version = numbered(upstream_of(skill).skill, body.version)
    if not (left := following.merge_upstream(skill, version, actor=request.auth)):
        return {"merged": True}
    files = {path: b64encode(data).decode() for path, data in left.files.items()}
    return {"merged": False, "conflicts": left.conflicts, "text": left.text, "files": files}
