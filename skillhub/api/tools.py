"""A user's own HTTP tools. No reply holds a header's value, or more of an address than its origin."""

from dataclasses import fields
from http import HTTPStatus
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Paging
from skillhub.core import guarded
from skillhub.tools import access, actions, address, lifecycle
from skillhub.tools.models import CustomTool

router = Router(tags=["Tools"])
Headers = dict[Annotated[str, Field(pattern=r"^[^\s:]+$")], Annotated[str, Field(pattern=r"^[ -~]+$")]]


class NewTool(Exact):
    name: str
    description: str = ""
    method: str = "GET"
    url: str = Field(description="Arguments fill `{placeholders}`; the rest go in the query (GET) or a JSON body.")
    parameters: dict[str, Any] = Field(default_factory=dict, description="A JSON Schema.")
    risky: bool | None = Field(None, description="Whether each call asks first. By default, unless the method is GET.")
    headers: Headers = Field(default_factory=dict, description="Stored encrypted, and never returned.")
    reads_private: bool = True
    returns_outside: bool = True
    sends_out: bool = True


class SavedTool(Schema):
    id: int
    name: str


class OwnTool(Schema):
    id: int
    name: str
    description: str
    method: str
    origin: str
    header_names: list[str] = Field(description="`?name` is a key in the query.")
    parameters: dict[str, Any]
    risky: bool
    reads_private: bool
    returns_outside: bool
    sends_out: bool
    version: int

    @staticmethod
    def resolve_header_names(tool: CustomTool) -> list[str]:
        return address.read_secrets(tool.headers).names


class ToolChange(Exact):
    name: str | None = None
    description: str | None = None
    method: str | None = None
    url: str | None = None
    parameters: dict[str, Any] | None = None
    headers: Headers | None = Field(None, description="Replaces all saved ones. Needed if the origin changes.")
    risky: bool | None = Field(None, description="If left out, a change of method to any but GET turns it on.")
    reads_private: bool | None = None
    returns_outside: bool | None = None
    sends_out: bool | None = None


def _as_lines(headers: Headers) -> str:
    return "\n".join(f"{name}: {value}" for name, value in headers.items())


def _own(request: ApiRequest, tool_id: int) -> CustomTool:
    return get_object_or_404(access.own_tools(request.auth), pk=tool_id)


@router.post("tools", response=SavedTool)
def create_tool(request: ApiRequest, body: NewTool) -> Any:
    values = body.model_dump()
    values["headers"] = _as_lines(body.headers)
    return actions.create_tool(actions.Definition(**values), actor=request.auth)


@router.get("tools", response=Page[OwnTool])
def list_tools(request: ApiRequest, query: Query[Paging]) -> Any:
    return query.page(access.own_tools(request.auth))


@router.get("tools/{int:tool_id}", response=OwnTool)
def read_tool(request: ApiRequest, tool_id: int) -> CustomTool:
    return _own(request, tool_id)


@router.put("tools/{int:tool_id}", response=OwnTool)
def change_tool(request: ApiRequest, tool_id: int, body: ToolChange) -> CustomTool:
    """What is left out stays as it is."""
    tool, changes = _own(request, tool_id), body.model_dump(exclude_none=True)
    if body.headers is not None:
        changes["headers"] = _as_lines(body.headers)
    elif tool.headers and guarded.origin((body.url or "").strip()) not in ("", tool.origin):
        raise ValidationError(_(actions.SAVED_HEADERS_STAY))
    if body.method and body.method.strip().upper() not in ("GET", tool.method):
        changes.setdefault("risky", True)
    saved = {each.name: getattr(tool, each.name) for each in fields(actions.Definition)}
    actions.change_tool(tool, actions.Definition(**saved | changes))
    return _own(request, tool_id)


@router.delete("tools/{int:tool_id}", response={HTTPStatus.NO_CONTENT: None})
def delete_tool(request: ApiRequest, tool_id: int) -> None:
    lifecycle.delete_tool(_own(request, tool_id))
