"""Erases a removed person. Each step can be repeated, so whoever comes after a crash starts from the top."""

import time
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.audit.models import SkillUse
from skillhub.chat import indexing
from skillhub.chat.models import CallState, Chat, ToolCall, Turn, TurnState
from skillhub.files.models import Chunk, Content, File
from skillhub.library import search
from skillhub.library.models import Blob, Draft, Skill
from skillhub.people import ending, mentions
from skillhub.people.batches import delete_all, each_of, ids_of
from skillhub.people.models import Removal
from skillhub.people.retention import CHATS_AT_ONCE
from skillhub.personal.contacts.models import Contact
from skillhub.personal.events.models import StoredEvent
from skillhub.personal.health import models as health
from skillhub.teams.models import Team
from skillhub.transfer import models as imports

SETTLE_SECONDS = 5
STALLED_AFTER = timedelta(minutes=10)


def erase(user: User) -> None:
    ending.revoke_grants(user)
    _let_work_end(user)
    _delete_the_bulk(user)
    emptied = Team.objects.filter(pk__in=Removal.objects.filter(user=user).values("emptied_teams"))
    _delete_skills(Skill.objects.filter(owner=user))
    _delete_skills(Skill.objects.filter(team__in=emptied))
    for team in emptied:
        mentions.forget_team(team, user)
        team.delete()
    search.compact()
    indexing.compact()
    _delete_sessions(user)
    mentions.forget(user)
    with transaction.atomic():
        User.objects.select_for_update().filter(pk=user.pk).first()  # Nothing new can point at a locked row.
        User.objects.filter(pk=user.pk).delete()


def finish_stalled() -> None:
    for removal in Removal.objects.filter(erasing_since__lt=timezone.now() - STALLED_AFTER).select_related("user"):
        erase(removal.user)


def _let_work_end(user: User) -> None:
    """A stopped answer and a running call each save once more, and expect their chat to be there."""
    answers = Turn.objects.filter(chat__owner=user, due_at__isnull=False, state=TurnState.LEASED)
    calls = ToolCall.objects.filter(turn__chat__owner=user, due_at__isnull=False, state=CallState.RUNNING)
    deadline = time.monotonic() + SETTLE_SECONDS
    while (answers.all().exists() or calls.all().exists()) and time.monotonic() < deadline:
        time.sleep(0.05)


def _delete_the_bulk(user: User) -> None:
    """Deleting the user would take all of this along, but in one transaction that everyone else must wait for."""
    delete_all(Chat.objects.filter(owner=user), CHATS_AT_ONCE)
    delete_all(Contact.objects.filter(owner=user), 1000)
    delete_all(File.objects.filter(owner=user), 200)
    delete_all(Chunk.objects.filter(content__owner=user), 50)
    delete_all(Content.objects.filter(owner=user), 50)
    delete_all(imports.Chunk.objects.filter(job__owner=user), 10)
    delete_all(imports.Item.objects.filter(job__owner=user), 50)
    delete_all(StoredEvent.objects.filter(user=user), 500)
    delete_all(user.reminders.all(), 500)
    health.Import.objects.filter(owner=user).update(state=health.State.DISCARDED)  # This stops a worker.
    delete_all(health.Chunk.objects.filter(job__owner=user), 5)
    delete_all(health.Block.objects.filter(owner=user), 100)
    delete_all(Draft.objects.filter(owner=user), 20)


def _delete_skills(skills: QuerySet[Skill]) -> None:
    delete_all(Blob.objects.filter(skill__in=skills), 50)
    for ids in ids_of(skills, 200):
        with transaction.atomic():
            search.forget(ids)
            SkillUse.objects.filter(skill_id__in=ids).delete()
            Skill.objects.filter(pk__in=ids).delete()


def _delete_sessions(user: User) -> None:
    """They stopped working at the removal, but may hold notices that were never shown. No column names their user."""
    decode = SessionStore().decode
    sessions = each_of(Session.objects.all(), 1000)
    keys = [each.pk for each in sessions if decode(each.session_data).get(SESSION_KEY) == str(user.pk)]
    delete_all(Session.objects.filter(pk__in=keys), 1000)
