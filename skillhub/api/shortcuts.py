"""Shortcuts, their schedules and their runs."""

from datetime import datetime
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Field, Query, Router, Schema, Status

from skillhub.api.replies import Page, one_of
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Id, Paging, only_among
from skillhub.shortcuts import access, actions, progress, running
from skillhub.shortcuts.models import Cause, Run, Shortcut, State
from skillhub.shortcuts.schedules import Schedule

router = Router(tags=["Shortcuts"])
_own = only_among(access.own_shortcuts, "shortcut_id")


class ShortcutDefinition(Exact):
    name: str
    prompt: str = Field(description="Each `{input}` in it takes a run's input.")
    default_input: str = ""
    tools: bool | None = Field(None, description="By default as the project has it, or else on.")
    model: Id | None = None
    skills: list[Id] = Field(default_factory=list, description="Skills to pin. They must be switched on.")
    agent: Id | None = None
    project: Id | None = None
    schedule: Schedule | None = None


class ShownShortcut(ShortcutDefinition):
    id: UUID
    takes_input: bool
    paused: bool
    next_at: datetime | None


class ShortcutList(Schema):
    items: list[ShownShortcut]


class Pause(Exact):
    paused: bool


class NewRun(Exact):
    input: str = ""
    request_id: UUID | None = Field(default=None, description="Sending the same one again gives the first run.")


class ShownRun(Schema):
    id: int
    chat: UUID | None
    cause: Cause
    state: str = one_of(State)
    error: str
    times: int = Field(description="How many skipped runs this stands for.")
    due_at: datetime | None
    created_at: datetime


class AnsweredRun(ShownRun):
    answer: str


def _shortcut(request: ApiRequest, shortcut_id: UUID) -> Shortcut:
    return get_object_or_404(access.own_shortcuts(request.auth), pk=shortcut_id)


def _shown(shortcut: Shortcut) -> dict[str, Any]:
    names = ("id", "name", "prompt", "default_input", "tools", "schedule", "takes_input", "paused", "next_at")
    ids = {name: getattr(shortcut, f"{name}_id") for name in ("model", "agent", "project")}
    return {name: getattr(shortcut, name) for name in names} | ids | {"skills": shortcut.pinned}


def _run(run: Run) -> dict[str, Any]:
    return {name: getattr(run, "chat_id" if name == "chat" else name) for name in ShownRun.model_fields}


@router.get("shortcuts", response=ShortcutList)
def list_shortcuts(request: ApiRequest) -> Any:
    return {"items": [_shown(each) for each in access.own_shortcuts(request.auth)]}


@router.post("shortcuts", response=ShownShortcut)
def create_shortcut(request: ApiRequest, body: ShortcutDefinition) -> Any:
    return _shown(actions.create_shortcut(actions.Definition(**dict(body)), actor=request.auth))


@router.get("shortcuts/{uuid:shortcut_id}", response=ShownShortcut)
def read_shortcut(request: ApiRequest, shortcut_id: UUID) -> Any:
    return _shown(_shortcut(request, shortcut_id))


@router.put("shortcuts/{uuid:shortcut_id}", response=ShownShortcut)
@_own
def change_shortcut(request: ApiRequest, shortcut_id: UUID, body: ShortcutDefinition) -> Any:
    actions.change_shortcut(shortcut := _shortcut(request, shortcut_id), actions.Definition(**dict(body)))
    return _shown(shortcut)


@router.put("shortcuts/{uuid:shortcut_id}/paused", response=ShownShortcut)
@_own
def pause_shortcut(request: ApiRequest, shortcut_id: UUID, body: Pause) -> Any:
    actions.set_paused(shortcut := _shortcut(request, shortcut_id), body.paused)
    return _shown(shortcut)


@router.delete("shortcuts/{uuid:shortcut_id}", response={204: None})
def delete_shortcut(request: ApiRequest, shortcut_id: UUID) -> None:
    actions.delete_shortcut(_shortcut(request, shortcut_id))


@router.post("shortcuts/{uuid:shortcut_id}/restore", response=ShownShortcut)
def restore_shortcut(request: ApiRequest, shortcut_id: UUID) -> Any:
    """Within a day of deleting it."""
    actions.restore_shortcut(shortcut := get_object_or_404(access.deleted_shortcuts(request.auth), pk=shortcut_id))
    return _shown(shortcut)


@router.post("shortcuts/{uuid:shortcut_id}/runs", response={HTTPStatus.ACCEPTED.value: ShownRun})
@_own
def run_shortcut(request: ApiRequest, shortcut_id: UUID, body: Body[NewRun] = NewRun()) -> Any:  # noqa: B008
    """In a new chat. 409 while 10 of the user's runs are being answered."""
    run = running.run_now(_shortcut(request, shortcut_id), Cause.API, body.input, body.request_id)
    return Status(HTTPStatus.ACCEPTED.value, _run(run))


@router.get("shortcuts/{uuid:shortcut_id}/runs", response=Page[ShownRun])
def list_runs(request: ApiRequest, shortcut_id: UUID, paging: Query[Paging]) -> Any:
    """The newest first."""
    runs = _shortcut(request, shortcut_id).runs.all()
    progress.catch_up(runs)
    return paging.page(runs, _run)


@router.get("shortcuts/{uuid:shortcut_id}/runs/{int:shortcut_run_id}", response=AnsweredRun)
def read_run(request: ApiRequest, shortcut_id: UUID, shortcut_run_id: int) -> Any:
    runs = _shortcut(request, shortcut_id).runs.filter(pk=shortcut_run_id)
    progress.catch_up(runs)
    run = get_object_or_404(runs)
    entry = progress.first_entry(run) if run.chat and not run.chat.deleted_at else None
    return _run(run) | {"answer": entry.answer if entry else ""}
