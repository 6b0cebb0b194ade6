"""A user's own skills and agents, with their history, and their drafts."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from skillhub.accounts.models import User
from skillhub.library.files import StoredFiles
from skillhub.library.models import AGENT_MARK, Blob, Draft, Skill, SkillVersion
from skillhub.people.batches import each_of
from skillhub.people.export.archive import Entry, json_list, json_of
from skillhub.people.export.records import columns_of


def skills(user: User) -> Iterator[Entry]:
    others = SkillVersion.objects.filter(skill=OuterRef("pk")).exclude(pk=OuterRef("current"))
    has_past = Exists(others) | Exists(Blob.objects.filter(skill=OuterRef("pk")))
    rows: QuerySet[Any] = Skill.objects.filter(owner=user).select_related("current").annotate(has_past=has_past)
    for skill in each_of(rows, 20):
        kind, slug = "agent" if skill.is_agent else "skill", skill.slug.removeprefix(AGENT_MARK)
        top, name = ("deleted/", f"{slug}-{skill.pk}") if skill.deleted_at else ("", slug)
        yield from _folder(f"{top}{kind}s/{name}", skill.version)
        yield from _history(f"{top}{kind}-history/{name}", skill, skill.has_past)


def drafts(user: User) -> Iterator[Entry]:
    for draft in each_of(Draft.objects.filter(owner=user), 20):
        folder = f"{'deleted/' if draft.deleted_at else ''}drafts/{draft.pk}"
        yield f"{folder}.json", [json_of(columns_of(draft, "title skill_id based_on fields updated_at"))]
        yield from _folder(folder, draft)


def _folder(folder: str, holder: SkillVersion | Draft) -> Iterator[Entry]:
    yield f"{folder}/SKILL.md", [holder.text.encode()]
    for path, data in StoredFiles(holder).items():
        yield f"{folder}/{path}", [data]


def _history(folder: str, skill: Skill, has_past: bool) -> Iterator[Entry]:
    """A file that many versions share is written once, under the digest that their manifests give.

    Without `has_past` it has one version and no files, so nothing is read.
    """
    versions = each_of(skill.versions.all(), 20) if has_past else [skill.version]
    listing = json_list(columns_of(each, "number note created_at manifest text") for each in versions)
    yield f"{folder}/versions.json", listing
    current = {digest for digest, _ in skill.version.manifest.values()}
    for blob in each_of(Blob.objects.filter(skill=skill).defer("data")) if has_past else ():
        if blob.digest not in current:
            yield f"{folder}/files/{blob.digest}", [bytes(Blob.objects.get(pk=blob.pk).data)]
