import uuid
from contextlib import AbstractContextManager

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from skillhub import skillformat
from skillhub.accounts.models import User
from skillhub.core.errors import Conflict, unique_or
from skillhub.core.undo import UNDO_PERIOD
from skillhub.engine.terms import fold
from skillhub.library import binding
from skillhub.library.models import Enabled, Shelf, Skill
from skillhub.skillformat import SkillFile


def create_skill(text: str, *, actor: User, enabled: bool = False) -> Skill:
    file = _read(text)
    with _name_kept_unique(file.name):
        skill = Skill(owner=actor)
        _save_version(skill, file)
        binding.bind([skill], actor)
        set_enabled(skill, enabled, actor=actor)
    return skill


def change_skill(skill: Skill, text: str, *, actor: User, based_on: int | None = None) -> Skill:
    """`based_on` is the number of the version that the user was looking at."""
    file = _read(text, skill.name)
    with _name_kept_unique(file.name):
        skill = Skill.objects.select_for_update().get(pk=skill.pk)
        if text != skill.version.text:
            if based_on not in (None, skill.version.number):
                raise Conflict("This skill was saved somewhere else after you opened it. Save again to replace that.")
            _save_version(skill, file)
            _restamp(actor)
        binding.rebind(skill, actor)
    return skill


@transaction.atomic
def set_enabled(skill: Skill, enabled: bool, *, actor: User) -> None:
    if enabled:
        Enabled.objects.get_or_create(user=actor, skill=skill)
    else:
        Enabled.objects.filter(user=actor, skill=skill).delete()
    _restamp(actor)


@transaction.atomic
def delete_skill(skill: Skill, *, actor: User) -> None:
    Skill.objects.filter(pk=skill.pk).update(deleted_at=timezone.now())
    _restamp(actor)


def restore_skill(skill: Skill, *, actor: User) -> None:
    with _name_kept_unique(skill.name):
        Skill.objects.filter(pk=skill.pk).update(deleted_at=None)
        _restamp(actor)


def purge_deleted_skills() -> None:
    Skill.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()


def sync_built_in_skills() -> None:
    stored = {skill.slug: skill for skill in Skill.objects.filter(owner=None).select_related("current")}
    for path in sorted(settings.BUILT_IN_SKILLS_DIR.glob("*/SKILL.md")):
        text, skill = path.read_text(encoding="utf-8"), stored.get(path.parent.name, Skill())
        if not skill.current or skill.current.text != text:
            with transaction.atomic():
                _save_version(skill, skillformat.parse(text))
                Shelf.objects.update(stamp=uuid.uuid4())


def _read(text: str, fallback_name: str = "") -> SkillFile:
    try:
        return skillformat.parse(text, fallback_name)
    except skillformat.SkillFileError as error:
        raise ValidationError({"text": str(error)}) from None


def _save_version(skill: Skill, file: SkillFile) -> None:
    skill.slug, skill.name, skill.description = file.slug, file.name, file.description
    skill.search_text = fold(f"{file.slug} {file.name} {file.description}")
    skill.cues, skill.triggers = [file.when_to_use, *file.examples], list(file.triggers)
    skill.model_invocable, skill.user_invocable = file.model_invocable, file.user_invocable
    skill.keep_active = file.keep_active
    if not skill.pk:
        skill.save()
    skill.current = skill.versions.create(number=skill.current.number + 1 if skill.current else 1, text=file.text)
    skill.save()


def _restamp(user: User) -> None:
    Shelf.objects.bulk_create(
        [Shelf(user=user)], update_conflicts=True, update_fields=["stamp"], unique_fields=["user"]
    )


def _name_kept_unique(name: str) -> AbstractContextManager[None]:
    return unique_or("name", f'You already have a skill named "{name}".')
