"""`skillhub import`: the page's plan, carried out at once."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.utils.translation import gettext

from skillhub.accounts.models import User
from skillhub.skillformat import Failure, Problem, SourceRefused
from skillhub.transfer import addresses, choices, disk, downloads
from skillhub.transfer.applying import Applier
from skillhub.transfer.findings import Finding, Findings
from skillhub.transfer.models import NAME_CLASHES, Choice, Item, Kind, Outcome
from skillhub.transfer.planning import Planner
from skillhub.transfer.terminal import located


def import_now(sources: Iterable[str], *, actor: User, enable: bool, on_clash: Choice | None = None) -> Iterator[Item]:
    """Each item, once its outcome is committed."""
    planner, applier = Planner(actor), Applier(actor, enable=enable)
    for batch in planner.in_batches(finding for given in sources for finding in _findings(given)):
        for item, _ in batch:
            if on_clash and item.clash in NAME_CLASHES and on_clash in choices.options(item):
                item.choice = on_clash
        pending = iter(batch)
        while finished := applier.apply_some(pending):
            yield from finished


def remarks_on(item: Item) -> Iterator[str]:
    if item.outcome == Outcome.FAILED:
        yield located(item.path, "error", Problem(item.line, item.problem))
    elif item.outcome in (Outcome.ADDED, Outcome.UPDATED):
        yield from (located(item.path, "warning", Problem(*warning)) for warning in item.warnings)
    if note := _note(item):
        yield located(item.path, "note", Problem(None, note))


def _note(item: Item) -> str:
    if item.outcome == Outcome.SKIPPED:
        return f'Skipped, because the name "{item.name}" is taken.'
    if item.outcome == Outcome.UPDATED:
        return f"Saved as a new version of /{item.free_slug}."
    if item.outcome == Outcome.ADDED and item.kind == Kind.TOOL:
        return f"Made the tool {item.name}: {item.source}"
    if item.outcome == Outcome.ADDED and item.free_slug != item.slug:
        return f"/{item.slug} is taken, so this one is /{item.free_slug}."
    return ""


def _findings(given: str) -> Iterator[Finding]:
    if not _is_address(given):
        yield from disk.findings_at(given)
        return
    url = addresses.whole(given)
    try:
        if not url:
            raise SourceRefused(gettext("Only http:// and https:// addresses can be imported."))
        findings = Findings(downloads.fetch(url))
    except SourceRefused as refusal:
        label = addresses.label_of(url) or "An address"
        yield Finding(label, Failure(label, refusal.problem))
    else:
        yield from findings


def _is_address(given: str) -> bool:
    """A mistyped path must not be sent to GitHub as owner/name."""
    return "://" in given or (given.startswith(("github.com/", "git@github.com:")) and not Path(given).exists())
