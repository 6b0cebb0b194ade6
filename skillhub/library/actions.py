import uuid
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub import skillformat
from skillhub.accounts.models import User
from skillhub.audit import log as audit
from skillhub.core.errors import Conflict, unique_or
from skillhub.core.undo import UNDO_PERIOD
from skillhub.library import binding, search
from skillhub.library.files import Manifest, StoredFiles, manifest_of, store
from skillhub.library.models import Enabled, Shelf, Skill, SkillVersion, Subscription, agent_slug, facts_of
from skillhub.library.routing import restamp
from skillhub.library.subscriptions import as_used
from skillhub.skillformat import SkillFile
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
    upstream: SkillVersion | None = None,
) -> Skill:
    """A caller that saves many skills passes `known_tools`, so that they are read once.

    A fork of `upstream`, a team's version, starts with that version's tools.
    """
    file, manifest = read(text, files, fallback_name)
    skill = Skill(owner=actor, slug=slug or file.slug, source=source, upstream=upstream)
    skill.bindings = upstream.bindings if upstream else {}
    with _name_kept_unique(skill, file.name):
        _describe(
            skill, file, binding.could_mean(file.granted_tools, skill, actor) if known_tools is None else known_tools
        )
        _add_version(skill, file, files, manifest, author=actor, note=note)
        if enabled:
            Enabled.objects.create(user=actor, skill=skill)
        restamp([actor.pk])  # Even switched off, it hides another of its name.
        audit.record(actor, "skill.created", skill.name, version=skill.version)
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
    upstream: SkillVersion | None = None,
) -> Skill:
    """Without `files`, the bundled files stay. `based_on` is the number of the version that the user started from.

    `upstream` is a team's version that was merged into it.
    """
    _require_owner(skill, actor)
    with transaction.atomic():
        skill = Skill.objects.select_for_update(no_key=True).get(pk=skill.pk)
        files = StoredFiles(skill.version) if files is None else files
        file, manifest = read(text, files, skill.name)
        if upstream:
            _catch_up(skill, upstream)
        skill.source = skill.source if source is None else source
        if file.name != skill.name:
            skill.slug = agent_slug(file.name) if skill.is_agent else file.slug
        _describe(skill, file, binding.could_mean(file.granted_tools, skill, actor))
        with _name_kept_unique(skill, file.name):
            if (text, manifest) == (skill.version.text, skill.version.manifest):
                skill.save(update_fields=["bindings", "source", "upstream"])
            elif based_on in (None, skill.version.number):
                _add_version(skill, file, files, manifest, author=actor, note=note)
                restamp([actor.pk])
                audit.record(actor, "skill.saved", skill.name, version=skill.version)
            else:
                raise SavedMeanwhile(_("This skill was saved somewhere else after you opened it."))
    return skill


def _catch_up(skill: Skill, upstream: SkillVersion) -> None:
    """Takes its tools, except where the user has put one of their own."""
    before = skill.upstream.bindings if skill.upstream else {}
    changed = {key: ref for key, ref in skill.bindings.items() if ref != before.get(key)}
    skill.bindings, skill.upstream = skill.bindings | upstream.bindings | changed, upstream


def restore_version(version: SkillVersion, *, actor: User) -> Skill:
    """As a new version, so that nothing in between is lost."""
    note = _("Restored version %(number)s") % {"number": version.number}
    return change_skill(version.skill, version.text, files=StoredFiles(version), actor=actor, note=note)


@transaction.atomic
def set_enabled(skill: Skill, enabled: bool, *, actor: User) -> None:
    """A team's skill is switched on at the version that the user last had, or else at its newest."""
    if skill.team_id:
        (skill,) = as_used([skill], actor, subscribing=True)
        Subscription.objects.filter(user=actor, skill=skill).update(declined=not enabled)
    if enabled:
        changed = Enabled.objects.get_or_create(user=actor, skill=skill)[1]
    else:
        changed = bool(Enabled.objects.filter(user=actor, skill=skill).delete()[0])
    if changed:
        restamp([actor.pk])
        audit.record(actor, "skill.enabled" if enabled else "skill.disabled", skill.name, version=skill.version)


@transaction.atomic
def delete_skill(skill: Skill, *, actor: User) -> None:
    _require_owner(skill, actor)
    if Skill.objects.filter(pk=skill.pk, deleted_at=None).update(deleted_at=timezone.now()):
        restamp([actor.pk])
        audit.record(actor, "skill.deleted", skill.name, version=skill.version)


def restore_skill(skill: Skill, *, actor: User) -> None:
    _require_owner(skill, actor)
    with _name_kept_unique(skill, skill.name):
        if Skill.objects.filter(pk=skill.pk, deleted_at__isnull=False).update(deleted_at=None):
            restamp([actor.pk])
            audit.record(actor, "skill.restored", skill.name, version=skill.version)


def purge_deleted_skills() -> None:
    for skill in Skill.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).only("pk"):
        with transaction.atomic():
            search.forget([skill.pk])
            skill.delete()


def sync_built_in_skills() -> None:
    stored = {skill.slug: skill for skill in Skill.objects.filter(owner=None, team=None).select_related("current")}
    for main in sorted(settings.BUILT_IN_SKILLS_DIR.glob("*/SKILL.md")):
        folder, text = main.parent, main.read_text(encoding="utf-8")
        others = [path for path in folder.rglob("*") if path.is_file() and path != main]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in others}
        skill, (file, manifest) = stored.get(folder.name, Skill(slug=folder.name)), read(text, files, folder.name)
        if not skill.current or (skill.current.text, skill.current.manifest) != (text, manifest):
            with transaction.atomic():
                _describe(skill, file, BUILT_IN)
                _add_version(skill, file, files, manifest)
                Shelf.objects.update(stamp=uuid.uuid4())


def read(text: str, files: Files, fallback_name: str) -> tuple[SkillFile, Manifest]:
    manifest = manifest_of(files)
    try:
        skillformat.check_paths({path: size for path, (_, size) in manifest.items()})
        return skillformat.parse_bundle(text, files, fallback_name), manifest
    except skillformat.SkillFileError as error:
        raise ValidationError({"text": str(error)}) from None


def _describe(skill: Skill, file: SkillFile, known_tools: Sequence[Tool]) -> None:
    skill.describe(facts_of(file))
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
    search.index_skill(skill, file.instructions)


def _require_owner(skill: Skill, actor: User) -> None:
    if skill.owner_id != actor.pk:
        raise PermissionDenied(_("Only its owner can change a skill. A team's skill changes through a proposal."))


def _name_kept_unique(skill: Skill, name: str) -> AbstractContextManager[None]:
    if skill.is_agent:
        return unique_or("name", _('You already have an agent named "%(name)s".') % {"name": name})
    return unique_or("name", _('You already have a skill named "%(name)s".') % {"name": name})
