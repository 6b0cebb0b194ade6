"""Works out, once for each version, what the feeds serve."""

import hashlib
import io
import itertools
from collections.abc import Mapping
from time import monotonic

import yaml
from django.db import transaction
from django.db.models import QuerySet

from skillhub.feeds import names
from skillhub.feeds.archives import Layout, write_archive
from skillhub.feeds.models import Package
from skillhub.library.files import StoredFiles, manifest_of
from skillhub.library.models import SkillVersion
from skillhub.sharing.access import approved_versions
from skillhub.skillformat import SkillFile, SkillFileError, export_files, parse
from skillhub.skillformat.paths import MAIN_FILE, check_sizes
from skillhub.skillformat.writing.writer import in_quotes
from skillhub.teams.models import Team

_TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
BATCH = 50
MAX_DESCRIPTION_UNITS = 1024
MAX_MCP_FILES, MAX_MCP_BYTES, MAX_MCP_FRONTMATTER = 512, 16 * 2**20, 65_000


def unpacked(team: Team) -> QuerySet[SkillVersion]:
    return approved_versions(team).filter(package=None)


def pack_for(team: Team, seconds: float) -> bool:
    """Returns whether all is packed. Several callers may run at once: they write the same rows."""
    deadline = monotonic() + seconds
    waiting = list(unpacked(team).order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(waiting), BATCH):
        versions = list(
            SkillVersion.objects.filter(pk__in=waiting[start : start + BATCH], package=None).select_related("skill")
        )
        packages, packed = _named(team, versions), []
        for version in versions:
            if monotonic() > deadline:
                break
            packed.append(_pack(packages[version.skill_id], version))
        with transaction.atomic():
            for package in sorted(packed, key=lambda each: each.pk):  # One order of locks.
                package.save(force_update=True)
        if len(packed) < len(versions):
            return False
    return True


def _named(team: Team, versions: list[SkillVersion]) -> dict[int, Package]:
    """A name stays with the first skill to get it, so no later one can take its place on people's computers."""
    slugs = dict(sorted((version.skill_id, version.skill.slug) for version in versions))
    for attempt in itertools.count():
        packages = Package.objects.only("team", "name", "plugin_name").in_bulk(slugs)
        new = [
            Package(
                pk=pk, team=team, name=names.skill_name(slug, attempt), plugin_name=names.plugin_name(slug, attempt)
            )
            for pk, slug in slugs.items()
            if pk not in packages
        ]
        if not new:
            break
        Package.objects.bulk_create(new, ignore_conflicts=True)
    return packages


def _pack(named: Package, version: SkillVersion) -> Package:
    package = Package(
        pk=named.pk, team_id=named.team_id, name=named.name, plugin_name=named.plugin_name, version=version
    )
    bundled, title = StoredFiles(version).all(), version.skill.name
    try:
        files = export_files(version.text, bundled, slug=package.name, fallback_name=title, strict=True).files
        check_sizes([len(data) for data in files.values()])  # The `skills` client counts SKILL.md too.
    except SkillFileError as error:
        package.problem = error.problem.message
        return package
    package.manifest = manifest_of(files)
    package.rewritten = {path: data.decode() for path, data in files.items() if data != bundled.get(path)}
    header = package.rewritten[MAIN_FILE].partition("\n---\n")[0]
    frontmatter = yaml.load(header, _TEXT_LOADER)  # A strict export holds nothing but text.
    package.description = _as_javascript_counts(frontmatter["description"])
    package.restrictions = _restrictions(parse(version.text, title))
    package.fits_mcp = (
        len(files) <= MAX_MCP_FILES
        and sum(map(len, files.values())) <= MAX_MCP_BYTES
        and len(header) <= MAX_MCP_FRONTMATTER
    )
    package.frontmatter = frontmatter if package.fits_mcp else {}
    package.archive_digest = _digest(package, bundled, "skill")
    package.plugin_digest = _digest(package, bundled, "plugin")
    return package


def _as_javascript_counts(description: str) -> str:
    """To the `skills` client an emoji is two characters."""
    return description.encode("utf-16-le")[: 2 * MAX_DESCRIPTION_UNITS].decode("utf-16-le", "ignore")


def _restrictions(skill: SkillFile) -> str:
    """Claude Code obeys these, though Agent Skills has no place for them."""
    lines = {
        "disable-model-invocation: true\n": not skill.model_invocable,
        "user-invocable: false\n": not skill.user_invocable,
        f"disallowed-tools: [{', '.join(map(in_quotes, skill.disallowed_tools))}]\n": skill.disallowed_tools,
    }
    return "".join(line for line, applies in lines.items() if applies)


def _digest(package: Package, bundled: Mapping[str, bytes], layout: Layout) -> str:
    archive = io.BytesIO()
    write_archive(archive, package, bundled, layout)
    return hashlib.sha256(archive.getbuffer()).hexdigest()
