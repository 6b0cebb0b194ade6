import uuid
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from skillhub import skillformat
from skillhub.accounts.models import User
from skillhub.core.errors import Conflict, unique_or
from skillhub.core.undo import UNDO_PERIOD
from skillhub.library import binding, search
from skillhub.library.files import Manifest, StoredFiles, manifest_of, store
from skillhub.library.models import Enabled, Shelf, Skill, SkillVersion
from skillhub.skillformat import SkillFile
from skillhub.tools.access import all_tools
from skillhub.tools.base import Tool
from skillhub.tools.built_in import BUILT_IN

Files = Mapping[str, bytes]


class SavedMeanwhile(Conflict):
    pass


def create_skill(
    text: str,
    *,
    actor: User,
    files: Mapping[str, bytes] = {},
    enabled: bool = False,
    fallback_name: str = "",
    slug: str = "",
    source: str = "",
    note: str = "",
    known_tools: Sequence[Tool] | None = None,
) -> Skill:
    """A caller that saves many skills passes `known_tools`, so that they are read once."""
    file, manifest = _read(text, files, fallback_name)
    skill = Skill(owner=actor, slug=slug or file.slug, source=source)
    with _name_kept_unique(file.name):
        _describe(skill, file, all_tools(actor) if known_tools is None else known_tools)
        _add_version(skill, file, files, manifest, author=actor, note=note)
        if enabled:
            set_enabled(skill, True, actor=actor)
    return skill


def change_skill(
    skill: Skill,
    text: str,
    *,
    actor: User,
    files: Files | None = None,
    based_on: int | None = None,
    note: str = "",
    source: str | None = None,
) -> Skill:
    """Without `files`, the bundled files stay. `based_on` is the number of the version that the user started from."""
    with transaction.atomic():
        skill = Skill.objects.select_for_update(no_key=True).get(pk=skill.pk)
        files = StoredFiles(skill.version) if files is None else files
        file, manifest = _read(text, files, skill.name)
        skill.source = skill.source if source is None else source
        if file.name != skill.name:
            skill.slug = file.slug
        _describe(skill, file, all_tools(actor))
        with _name_kept_unique(file.name):
            if (text, manifest) == (skill.version.text, skill.version.manifest):
                skill.save(update_fields=["bindings", "source"])
            elif based_on in (None, skill.version.number):
                _add_version(skill, file, files, manifest, author=actor, note=note)
                _restamp(actor)
            else:
                raise SavedMeanwhile("This skill was saved somewhere else after you opened it.")
    return skill


def restore_version(version: SkillVersion, *, actor: User) -> Skill:
    """As a new version, so that nothing in between is lost."""
    note = f"Restored version {version.number}"
    return change_skill(version.skill, version.text, files=StoredFiles(version), actor=actor, note=note)


@transaction.atomic
def set_enabled(skill: Skill, enabled: bool, *, actor: User) -> None:
    if enabled:
        Enabled.objects.bulk_create([Enabled(user=actor, skill=skill)], ignore_conflicts=True)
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
    for skill in Skill.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).only("pk"):
        with transaction.atomic():
            search.forget(skill.pk)
            skill.delete()


def sync_built_in_skills() -> None:
    stored = {skill.slug: skill for skill in Skill.objects.filter(owner=None, team=None).select_related("current")}
    for main in sorted(settings.BUILT_IN_SKILLS_DIR.glob("*/SKILL.md")):
        folder, text = main.parent, main.read_text(encoding="utf-8")
        others = [path for path in folder.rglob("*") if path.is_file() and path != main]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in others}
        skill, (file, manifest) = stored.get(folder.name, Skill(slug=folder.name)), _read(text, files, folder.name)
        if not skill.current or (skill.current.text, skill.current.manifest) != (text, manifest):
            with transaction.atomic():
                _describe(skill, file, BUILT_IN)
                _add_version(skill, file, files, manifest)
                Shelf.objects.update(stamp=uuid.uuid4())


def _read(text: str, files: Files, fallback_name: str) -> tuple[SkillFile, Manifest]:
    manifest = manifest_of(files)
    try:
        skillformat.check_paths({path: size for path, (_, size) in manifest.items()})
        return skillformat.parse_bundle(text, files, fallback_name), manifest
    except skillformat.SkillFileError as error:
        raise ValidationError({"text": str(error)}) from None


def _describe(skill: Skill, file: SkillFile, known_tools: Sequence[Tool]) -> None:
    skill.name, skill.description, skill.argument_hint = file.name, file.description, file.argument_hint
    skill.cues, skill.triggers = [file.when_to_use, *file.examples, *file.translated_cues], list(file.triggers)
    skill.model_invocable, skill.user_invocable = file.model_invocable, file.user_invocable
    skill.keep_active, skill.tool_names = file.keep_active, list(file.granted_tools)
    skill.bindings = binding.as_if_saved(skill.tool_names, known_tools, skill).bindings


def _add_version(
    skill: Skill, file: SkillFile, files: Files, manifest: Manifest, author: User | None = None, note: str = ""
) -> None:
    if is_new := not skill.pk:
        skill.save()
    number = skill.current.number + 1 if skill.current else 1
    skill.current = SkillVersion.objects.create(
        skill=skill, number=number, text=file.text, manifest=manifest, author=author, note=note[:200]
    )
    skill.save(update_fields=["current"] if is_new else None)
    store(files, manifest, skill=skill)
    heading = f"{skill.slug} {file.name} {file.description}"
    search.index(skill.pk, heading, " ".join([*skill.cues, *skill.tool_names, file.instructions]))


def _restamp(user: User) -> None:
    Shelf.objects.bulk_create(
        [Shelf(user=user)], update_conflicts=True, update_fields=["stamp"], unique_fields=["user"]
    )


def _name_kept_unique(name: str) -> AbstractContextManager[None]:
    return unique_or("name", f'You already have a skill named "{name}".')
