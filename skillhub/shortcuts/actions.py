"""What a user can do to a shortcut, short of running it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.chat.access import own_projects
from skillhub.chat.actions import MAX_MESSAGE, MAX_PINNED
from skillhub.connectors.access import chat_models
from skillhub.core.errors import unique_or
from skillhub.core.text import storable, storable_line, with_unix_lines
from skillhub.core.undo import UNDO_PERIOD
from skillhub.library import access as library
from skillhub.library import agents
from skillhub.library.subscriptions import subscribe
from skillhub.shortcuts import access
from skillhub.shortcuts.models import PLACEHOLDER, Shortcut
from skillhub.shortcuts.schedules import Schedule

MAX_SHORTCUTS, MAX_SCHEDULES, MAX_NAME, MAX_PROMPT = 100, 20, 100, 20_000


@dataclass(frozen=True)
class Definition:
    name: str
    prompt: str
    default_input: str = ""
    tools: bool | None = None
    model: int | None = None
    skills: Sequence[int] = ()
    agent: int | None = None
    project: int | None = None
    schedule: Schedule | None = None


@contextmanager
def changing(shortcut: Shortcut) -> Iterator[None]:
    """Reads it afresh under its owner's lock, which keeps limits right and orders a run against a removal."""
    with transaction.atomic():
        owner = User.objects.select_for_update(no_key=True).get(pk=shortcut.owner_id)
        if not shortcut._state.adding:
            shortcut.refresh_from_db()
        shortcut.owner = owner
        yield


def create_shortcut(definition: Definition, *, actor: User) -> Shortcut:
    with changing(shortcut := Shortcut(owner=actor)):
        _define(shortcut, definition)
        _save(shortcut, "created")
    return shortcut


def change_shortcut(shortcut: Shortcut, definition: Definition) -> None:
    with changing(shortcut):
        _define(shortcut, definition)
        _save(shortcut, "changed")


def set_paused(shortcut: Shortcut, paused: bool) -> None:
    """What fell due during a pause is not made up for."""
    with changing(shortcut):
        if not shortcut.timing:
            raise ValidationError(_("This shortcut has no schedule."))
        if paused != shortcut.paused:
            shortcut.paused = paused
            _plan(shortcut, must_be_to_come=True)
            _save(shortcut, "paused" if paused else "resumed")


def delete_shortcut(shortcut: Shortcut) -> None:
    """Its chats stay."""
    with changing(shortcut):
        shortcut.deleted_at, shortcut.next_at = timezone.now(), None
        _save(shortcut, "deleted")


def restore_shortcut(shortcut: Shortcut) -> None:
    with changing(shortcut):
        shortcut.deleted_at = None
        _plan(shortcut, must_be_to_come=False)
        _save(shortcut, "restored")


def pause_all(user: User) -> None:
    Shortcut.objects.filter(owner=user).exclude(timing={}).update(paused=True, next_at=None)


def purge_deleted_shortcuts() -> None:
    Shortcut.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()


def message_for(shortcut: Shortcut, given: str, field: str = "input") -> str:
    """The prompt with the input in its place."""
    places, given = shortcut.prompt.count(PLACEHOLDER), _tidy(given) or shortcut.default_input
    if given and not places:
        problem = _("The prompt has no %(mark)s, so it takes no input.")
    elif places and not given:
        problem = _("The prompt has %(mark)s, so it needs an input.")
    elif len(shortcut.prompt) + places * (len(given) - len(PLACEHOLDER)) > MAX_MESSAGE:
        problem = _("With this input, the message would have more than %(limit)s characters.")
    else:
        return shortcut.prompt.replace(PLACEHOLDER, given)
    raise ValidationError({field: problem % {"mark": PLACEHOLDER, "limit": f"{MAX_MESSAGE:,}"}})


def chat_settings(shortcut: Shortcut) -> dict[str, Any]:
    """As `create_chat` takes them, if the owner can still use each one."""
    user, problems = shortcut.owner, {}
    found: dict[str, Any] = {"tools": shortcut.tools}
    for name, rows, problem in (
        ("model", chat_models(), _("The shortcut’s model does not exist. Choose another.")),
        ("agent", library.visible_agents(user), _("The shortcut’s agent does not exist. Choose another.")),
        ("project", own_projects(user), _("The shortcut’s project does not exist. Choose another.")),
    ):
        if (pk := getattr(shortcut, f"{name}_id")) is not None:
            found[name] = rows.filter(pk=pk).first()
            if not found[name]:
                problems[name] = problem
    usable = library.usable_among(user, shortcut.pinned, ())
    if len(usable) < len(shortcut.pinned):
        problems["skills"] = _("A skill that the shortcut pins is switched off, or gone. Switch it on, or unpin it.")
    if problems:
        raise ValidationError(problems)
    return found | {"pinned": [usable[pk] for pk in shortcut.pinned]}


def _tidy(text: str) -> str:
    return storable(with_unix_lines(text)).strip("\n").rstrip()


def _define(shortcut: Shortcut, given: Definition) -> None:
    shortcut.name, shortcut.prompt = storable_line(given.name), _tidy(given.prompt)
    shortcut.default_input, shortcut.pinned = _tidy(given.default_input), list(dict.fromkeys(given.skills))
    shortcut.tools, shortcut.model_id = given.tools, given.model
    shortcut.agent_id, shortcut.project_id = given.agent, given.project
    _check_sizes(shortcut)
    if shortcut.default_input or given.schedule:  # Nobody is there to give a scheduled run its input.
        message_for(shortcut, "", "default_input")
    # Taken up now, so that no later version gains power before the first run.
    settings = chat_settings(shortcut)
    subscribe([shortcut.owner_id], settings["pinned"])
    if "agent" in settings:
        agents.take_up(settings["agent"], shortcut.owner)
    if (schedule := given.schedule and given.schedule.checked()) != shortcut.schedule:
        shortcut.timing = schedule.model_dump(mode="json", exclude_none=True) if schedule else {}
        shortcut.paused &= bool(schedule)
        _plan(shortcut, must_be_to_come=True)


def _check_sizes(shortcut: Shortcut) -> None:
    problems = {}
    if not 0 < len(shortcut.name) <= MAX_NAME:
        problems["name"] = _("Give it a name of up to %(limit)s characters.") % {"limit": MAX_NAME}
    if not 0 < len(shortcut.prompt) <= MAX_PROMPT:
        problems["prompt"] = _("Write a prompt of up to %(limit)s characters.") % {"limit": f"{MAX_PROMPT:,}"}
    if len(shortcut.pinned) > MAX_PINNED:
        problems["skills"] = _("A shortcut can pin %(limit)s skills at most.") % {"limit": MAX_PINNED}
    if problems:
        raise ValidationError(problems)


def _plan(shortcut: Shortcut, *, must_be_to_come: bool) -> None:
    shortcut.zone, shortcut.next_at, shortcut.failures = shortcut.owner.time_zone, None, 0
    if (schedule := shortcut.schedule) and not shortcut.paused:
        shortcut.next_at = schedule.next_after(timezone.now(), shortcut.zone)
        if must_be_to_come and not shortcut.next_at:
            raise ValidationError({"date": _("That time has passed. Choose a later one.")})


def _save(shortcut: Shortcut, verb: str) -> None:
    others = access.own_shortcuts(shortcut.owner).exclude(pk=shortcut.pk)
    if not shortcut.deleted_at and others.count() >= MAX_SHORTCUTS:
        raise ValidationError(_("You can have %(limit)s shortcuts. Delete one first.") % {"limit": MAX_SHORTCUTS})
    if shortcut.next_at and others.exclude(next_at=None).count() >= MAX_SCHEDULES:
        raise ValidationError(_("You can have %(limit)s schedules on. Pause one first.") % {"limit": MAX_SCHEDULES})
    with unique_or("name", _("You already have a shortcut named %(name)s.") % {"name": shortcut.name}):
        shortcut.save()
    log.record(shortcut.owner, f"shortcut.{verb}")  # Administrators read the log, and a name can say too much.
