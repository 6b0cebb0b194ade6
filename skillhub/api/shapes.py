"""What the routes for skills, the library and proposals have in common."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Annotated, Any, Literal

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.utils.translation import gettext as _
from ninja import Field, Schema
from ninja.decorators import decorate_view
from ninja.errors import HttpError
from pydantic import AfterValidator, BeforeValidator, ConfigDict

from skillhub.accounts.models import User
from skillhub.api.replies import Reply
from skillhub.api.root import ApiRequest, error_reply
from skillhub.core import downloads
from skillhub.library.binding import ToolList
from skillhub.library.files import StoredFiles, refuse_inner_skills
from skillhub.library.models import SkillVersion
from skillhub.studio import changes
from skillhub.tools.shared.base import SharedTool

Id = Annotated[int, Field(ge=1, lt=2**63)]
Number = Annotated[int, Field(ge=1, lt=2**31)]


def _decoded(text: object) -> bytes:
    """Strictly: a lenient decoder turns text that was never encoded into noise."""
    try:
        return b64decode("".join(text.split()), validate=True)  # type: ignore[attr-defined]
    except (AttributeError, ValueError):
        raise ValueError("a file's content must be in Base64") from None


def _one_skill(files: dict[str, bytes]) -> dict[str, bytes]:
    refuse_inner_skills(files)
    return files


Files = dict[str, Annotated[bytes, BeforeValidator(_decoded), Field(description="The file's content, in Base64.")]]
Bundle = Annotated[Files, AfterValidator(_one_skill)]


class Exact(Schema):
    """A body in which a misspelt field is an error, and not a change that silently does not happen."""

    model_config = ConfigDict(extra="forbid")


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)

    def page(self, rows: QuerySet[Any], shape: Callable[[Any], Any] = lambda row: row) -> dict[str, Any]:
        return {"items": [shape(row) for row in rows[self.offset : self.offset + self.limit]], "count": rows.count()}


class Person(Reply):
    id: int
    name: str
    email: str


class BundledFile(Reply):
    path: str
    sha256: str
    size: int


class Content(Reply):
    text: str
    files: list[BundledFile]


class ListedTool(Reply):
    name: str
    asks_first: bool | None = Field(description="Null if there is no such tool.")
    problem: str
    sheet: dict[str, str] | None = Field(description="For a team's tool: all that a reviewer sees, by label.")


class DiffLine(Reply):
    kind: Literal["same", "added", "removed", "gap"] = Field(description="A gap stands for unchanged lines.")
    old: int | None
    new: int | None
    text: str


class FileDiff(Reply):
    path: str
    change: Literal["added", "changed", "removed"]
    remark: str = Field(description="Why there are no lines, or not all.")
    lines: list[DiffLine]


class Restored(Reply):
    version: int = Field(description="The new one's number.")


def only_among(
    visible: Callable[[User], QuerySet[Any]], id_name: str, may: Callable[[Any, User], bool] | None = None
) -> Callable[[Any], Any]:
    """A body is checked before the view runs. Another's row is 404 all the same, and 403 unless the caller `may`."""

    def wrap(run: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        def checked(request: ApiRequest, **ids: int) -> HttpResponse:
            reply = run(request, **ids)
            if reply.status_code != HTTPStatus.UNPROCESSABLE_ENTITY:
                return reply
            if not (row := visible(request.auth).filter(pk=ids[id_name]).first()):
                return error_reply(request, Http404())
            return error_reply(request, PermissionDenied()) if may and not may(row, request.auth) else reply

        return checked

    return decorate_view(wrap)


def person(user: User | None) -> dict[str, Any] | None:
    return {"id": user.pk, "name": user.name, "email": user.email} if user else None


def content(version: SkillVersion) -> dict[str, Any]:
    files = [{"path": path, "sha256": digest, "size": size} for path, (digest, size) in version.manifest.items()]
    return {"text": version.text, "files": files}


def tools(skill_name: str, listed: ToolList) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "asks_first": tool.effects.risky if tool else None,
            "problem": "" if tool else listed.why_missing(skill_name, name),
            "sheet": dict(tool.sheet) if isinstance(tool, SharedTool) else None,
        }
        for name, tool in listed.entries
    ]


def diff(old: SkillVersion | None, new: SkillVersion) -> list[dict[str, Any]]:
    found = changes.between((old.text, StoredFiles(old)) if old else None, (new.text, StoredFiles(new)))
    return [
        {
            "path": change.path,
            "change": change.what,
            "remark": change.remark,
            "lines": [
                {"kind": line.kind, "old": line.old_number, "new": line.new_number, "text": line.text}
                for line in change.lines
            ],
        }
        for change in found
    ]


def download(files: Mapping[str, bytes], path: str) -> HttpResponse:
    """Never as its own type, so that a bundled page cannot run on this origin."""
    if path not in files:
        raise HttpError(HTTPStatus.NOT_FOUND, _("This version has no bundled file at that `path`."))
    return downloads.whole(files[path], path)
