"""Unsaved work in the editor."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from skillhub import skillformat
from skillhub.accounts.models import User
from skillhub.core.text import with_unix_lines
from skillhub.core.undo import UNDO_PERIOD
from skillhub.library import access, actions
from skillhub.library.binding import LoadedSkill, as_if_saved, could_mean
from skillhub.library.files import StoredFiles, manifest_of, store
from skillhub.library.models import Blob, Draft, Skill, SkillVersion
from skillhub.library.refusals import file_fault_refused
from skillhub.skillformat import SkillFile, SkillFileError

KEPT_UNCHANGED = timedelta(days=30)


def text_of(draft: Draft) -> str:
    """The draft's SKILL.md. Raises SkillFileError if the form's values cannot be laid over the file."""
    if not draft.fields:
        return draft.text
    if not draft.text.strip():
        return skillformat.compose(**draft.fields)
    return skillformat.edit(draft.text, fallback_name=_fallback_name(draft), **draft.fields)


def read(draft: Draft) -> SkillFile:
    """Raises SkillFileError if the draft is no usable skill yet."""
    return skillformat.parse_bundle(text_of(draft), StoredFiles(draft), _fallback_name(draft))


def load(draft: Draft, user: User) -> LoadedSkill:
    file = read(draft)
    tools = as_if_saved(file.granted_tools, could_mean(file.granted_tools, draft.skill, user), draft.skill, user)
    files = StoredFiles(draft)
    return LoadedSkill(file.slug, skillformat.in_language(file, files, user.language), tools, files, None)


def _fallback_name(draft: Draft) -> str:
    return draft.skill.name if draft.skill else ""


@transaction.atomic
def start(user: User, text: str = "", files: Mapping[str, bytes] = {}) -> Draft:
    draft = Draft.objects.create(owner=user, text=text, manifest=manifest_of(files))
    store(files, draft.manifest, draft=draft)
    return draft


@transaction.atomic
def start_merge(skill: Skill, text: str, files: Mapping[str, bytes], *, upstream: SkillVersion) -> Draft:
    """A change to a user's fork that they have to finish in the editor."""
    assert skill.owner
    draft = start(skill.owner, text, files)
    draft.skill, draft.based_on, draft.title, draft.changed = skill, skill.version.number, skill.name, True
    draft.upstream = upstream
    draft.save()
    return draft


def open_skill(skill: Skill, user: User) -> Draft:
    """The user's unsaved changes to the skill if there are any, or else its current version."""
    unsaved = access.own_drafts(user).filter(skill=skill, changed=True).order_by("-updated_at").first()
    return unsaved or _rebase(Draft(owner=user), skill)


def refresh(draft: Draft) -> Draft:
    """A draft with nothing of its own follows the skill."""
    with _locked(draft) as draft:
        if draft.skill and not draft.changed and draft.based_on != draft.skill.version.number:
            draft.revision, draft.writer = draft.revision + 1, ""
            _rebase(draft, draft.skill)
    return draft


def _rebase(draft: Draft, skill: Skill) -> Draft:
    version = skill.version
    draft.skill, draft.based_on, draft.title, draft.changed = skill, version.number, skill.name, False
    draft.text, draft.fields, draft.manifest, draft.last_removed = version.text, {}, version.manifest, {}
    draft.upstream = None
    draft.save()
    return draft


@contextmanager
def _locked(draft: Draft) -> Iterator[Draft]:
    with transaction.atomic():
        yield Draft.objects.select_for_update(no_key=True).get(pk=draft.pk)


@contextmanager
def editing(draft: Draft, *, writer: str, seen: int | None = None, base: int | None = None) -> Iterator[Draft]:
    """Saves what the block changes. `writer` names the page, `seen` is the revision that it was loaded with, and `base`
    the version that its text started from.
    """
    with _locked(draft) as draft:
        before = _contents(draft)
        if draft.writer != writer and seen not in (None, draft.revision):
            if draft.changed:
                _keep_a_copy(draft)  # Another tab wrote this, and is about to be written over.
            if draft.skill_id and base is not None:
                draft.based_on = base  # If the other tab has saved since, saving this must show both.
            draft.writer = writer
        yield draft
        if _contents(draft) != before:
            draft.writer, draft.revision = writer, draft.revision + 1
            _summarise(draft)
            if draft.manifest != before[2]:
                needed = [digest for digest, _ in (*draft.manifest.values(), *draft.last_removed.values())]
                Blob.objects.filter(draft=draft).exclude(digest__in=needed).delete()
        draft.save()


def _contents(draft: Draft) -> tuple[Any, ...]:
    return draft.text, draft.fields, draft.manifest


def _summarise(draft: Draft) -> None:
    try:
        file = read(draft)
    except SkillFileError:
        draft.title, draft.changed = draft.fields.get("name", draft.title)[:200], True
        return
    base = draft.skill.versions.filter(number=draft.based_on).first() if draft.skill and draft.based_on else None
    draft.title, draft.changed = file.name, not base or (base.text, base.manifest) != (file.text, draft.manifest)


def _keep_a_copy(draft: Draft) -> None:
    copy = Draft.objects.get(pk=draft.pk)
    copy.pk = uuid.uuid4()
    copy.save(force_insert=True)
    own = Blob.objects.filter(draft=draft)
    Blob.objects.bulk_create(Blob(draft=copy, digest=blob.digest, data=blob.data) for blob in own)


def set_fields(draft: Draft, fields: dict[str, Any]) -> None:
    """Inside `editing`, as are the other setters."""
    if draft.fields or draft.text or any(fields.values()):
        draft.fields = fields


def set_text(draft: Draft, typed: str) -> None:
    draft.text, draft.fields = in_the_style_of(draft.text, typed), {}


def add_examples(draft: Draft, texts: list[str]) -> None:
    with file_fault_refused():
        draft.text, draft.fields = skillformat.add_examples(text_of(draft), texts, _fallback_name(draft)), {}


def in_the_style_of(old: str, typed: str) -> str:
    """A browser changes line ends, which must not count as an edit, nor change the file's own."""
    bom = "\ufeff" if old.startswith("\ufeff") else ""
    typed = bom + with_unix_lines(typed).removeprefix(bom)
    if typed == with_unix_lines(old):
        return old
    return typed.replace("\n", "\r\n") if old.partition("\n")[0].endswith("\r") else typed


def save(draft: Draft, *, actor: User, over: int | None = None) -> Draft:
    """`over` is the number of a newer version that the user has been shown, and chooses to save over."""
    with _locked(draft) as draft:
        with file_fault_refused():
            text, files = text_of(draft), StoredFiles(draft)
        if skill := draft.skill:
            if skill.deleted_at:
                actions.restore_skill(skill, actor=actor)
            based_on = over or draft.based_on
            skill = actions.change_skill(
                skill, text, files=files, actor=actor, based_on=based_on, upstream=draft.upstream
            )
        else:
            skill = actions.create_skill(text, files=files, actor=actor, enabled=True, upstream=draft.upstream)
        Blob.objects.filter(draft=draft).delete()
        return _rebase(draft, skill)


def detach(draft: Draft) -> None:
    """For a draft of a skill that its owner may no longer see. What they wrote stays theirs, as a new skill."""
    if not draft.changed:
        draft.delete()
        return
    store(StoredFiles(draft), draft.manifest, draft=draft)
    Draft.objects.filter(pk=draft.pk).update(skill=None, based_on=None, last_removed={})


def discard(draft: Draft) -> None:
    Draft.objects.filter(pk=draft.pk).update(deleted_at=timezone.now())


def restore(draft: Draft) -> None:
    Draft.objects.filter(pk=draft.pk).update(deleted_at=None)


def purge_old_drafts() -> None:
    now = timezone.now()
    Draft.objects.filter(
        Q(deleted_at__lt=now - UNDO_PERIOD) | Q(changed=False, updated_at__lt=now - KEPT_UNCHANGED)
    ).delete()
