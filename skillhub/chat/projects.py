"""Projects, and the choices that a project or a chat makes. Callers have checked that the user may see each row."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log as audit
from skillhub.chat import access
from skillhub.chat.actions import MAX_PINNED, take_agents_model
from skillhub.chat.changes import changing
from skillhub.chat.models import Chat, Project
from skillhub.chat.setup import Setup
from skillhub.core.errors import Conflict, unique_or
from skillhub.core.text import storable_line
from skillhub.core.undo import UNDO_PERIOD
from skillhub.library import access as library
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.library.subscriptions import subscribe

Holder = TypeVar("Holder", Chat, Project)
MAX_PROJECTS, MAX_NAME, MAX_OFF = 200, 100, 500


def create_project(name: str, *, actor: User) -> Project:
    name = _checked(name)
    if access.own_projects(actor).count() >= MAX_PROJECTS:
        raise ValidationError(_("You can have %(limit)s projects at most. Delete one first.") % {"limit": MAX_PROJECTS})
    with _name_kept_unique(name):
        audit.record(actor, "project.created", name)
        return Project.objects.create(owner=actor, name=name)


def rename_project(project: Project, name: str) -> None:
    name = _checked(name)
    with _name_kept_unique(name), _editing(project) as project:
        project.name = name


@transaction.atomic
def delete_project(project: Project) -> None:
    """Its chats stay, and inherit nothing from it any more."""
    if Project.objects.filter(pk=project.pk, deleted_at=None).update(deleted_at=timezone.now()):
        audit.record(project.owner, "project.deleted", project.name)


def restore_project(project: Project) -> None:
    with _name_kept_unique(project.name):
        if Project.objects.filter(pk=project.pk, deleted_at__isnull=False).update(deleted_at=None):
            audit.record(project.owner, "project.restored", project.name)


def purge_deleted_projects() -> None:
    Project.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()


def move_chat(chat: Chat, project: Project | None) -> None:
    """What the chat has chosen for itself goes with it."""
    with _editing(chat) as chat:
        chat.project = project
        if not chat.turns.exists():  # Once it has begun, only the user moves it to another server.
            take_agents_model(chat, Setup(chat).agent)


def set_tools(holder: Holder, tools: bool | None) -> None:
    with _editing(holder) as holder:
        holder.tools = tools


def set_agent(holder: Holder, agent: Skill | None, *, no_agent: bool = False) -> None:
    """With neither, a chat inherits its project's. A chat also moves to its new agent's model."""
    with _editing(holder) as holder:
        before, holder.agent = holder.agent_id, agent and agents.take_up(agent, holder.owner)
        if isinstance(holder, Chat):
            holder.no_agent = no_agent and not agent
            if holder.agent_id != before:
                take_agents_model(holder, holder.agent)


def set_skill(holder: Holder, skill: Skill, on: bool | None) -> None:
    """None takes the override away."""
    with _editing(holder) as holder:
        pinned, off = ([pk for pk in ids if pk != skill.pk] for ids in (holder.pinned, holder.skills_off))
        if on is not None:
            ids, limit = (pinned, MAX_PINNED) if on else (off, MAX_OFF)
            if len(ids) >= limit:  # No page shows those that are gone, so nobody could make room.
                ids[:] = library.within_reach(holder.owner).filter(pk__in=ids).values_list("pk", flat=True)
            if len(ids) >= limit:
                too_many = _("At most %(on)s skills can be switched on here, and %(off)s off.")
                raise ValidationError({"skills": too_many % {"on": MAX_PINNED, "off": MAX_OFF}})
            ids.append(skill.pk)
        if on:
            subscribe([holder.owner_id], [skill])
        holder.pinned, holder.skills_off = pinned, off


@contextmanager
def _editing(holder: Holder) -> Iterator[Holder]:
    if isinstance(holder, Chat):
        if holder.draft_id:
            raise Conflict(_("A try-it chat runs its draft and nothing else."))
        with changing(holder.pk) as chat:
            yield chat
    else:
        with transaction.atomic():
            project = Project.objects.select_for_update(no_key=True).get(pk=holder.pk)
            yield project
            project.save()


def _checked(name: str) -> str:
    if not 0 < len(name := storable_line(name)) <= MAX_NAME:
        raise ValidationError({"name": _("A project's name needs 1 to %(limit)s characters.") % {"limit": MAX_NAME}})
    return name


def _name_kept_unique(name: str) -> AbstractContextManager[None]:
    return unique_or("name", _('You already have a project named "%(name)s".') % {"name": name})
