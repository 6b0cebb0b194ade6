"""The items of an import as its preview and its summary list them: filtered, counted and paged."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext_lazy

from skillhub.core.text import storable
from skillhub.skillformat import is_script
from skillhub.transfer import choices
from skillhub.transfer.models import COPIES, NAME_CLASHES, Choice, Import, Item, Kind, Outcome

PAGE_SIZE = 50
_FAILED = (gettext_lazy("Failed"), Q(outcome=Outcome.FAILED))
_PREVIEW_TABS = {
    "clashes": (gettext_lazy("Name clashes"), Q(clash__in=NAME_CLASHES)),
    "warnings": (gettext_lazy("Warnings"), Q(has_warnings=True)),
    "unchanged": (gettext_lazy("Unchanged"), Q(clash__in=COPIES)),
    "failed": _FAILED,
}
_SUMMARY_TABS = {
    "added": (gettext_lazy("Added"), Q(outcome=Outcome.ADDED)),
    "updated": (gettext_lazy("Updated"), Q(outcome=Outcome.UPDATED)),
    "unchanged": (gettext_lazy("Unchanged"), Q(outcome=Outcome.UNCHANGED)),
    "skipped": (gettext_lazy("Skipped"), Q(outcome__in=[Outcome.SKIPPED, Outcome.NONE])),
    "failed": _FAILED,
}
_TOTALS = {
    "all": Q(),
    "skills": Q(kind=Kind.SKILL) & ~Q(choice=Choice.SKIP),
    "tools": Q(kind=Kind.TOOL, choice=Choice.ADD),
    "replacing": Q(choice=Choice.REPLACE),
    "skipping": Q(choice=Choice.SKIP) & ~Q(kind=Kind.FAILURE),
    "unreached": Q(outcome=Outcome.NONE),
}


class File(NamedTuple):
    path: str
    size: int

    @property
    def is_script(self) -> bool:
        return is_script(self.path)


class Row(NamedTuple):
    item: Item
    options: dict[Choice, str]
    scripts: int


def files_of(item: Item) -> list[File]:
    return [File(path, size) for path, (_, size) in item.manifest.items()]


def matching(job: Import, query: Mapping[str, Any]) -> QuerySet[Item]:
    _, in_tab = _tabs(job).get(query.get("show", ""), ("", Q()))
    items = job.items.filter(in_tab)
    for word in storable(query.get("q", "")[:200]).split():
        items = items.filter(Q(name__icontains=word) | Q(path__icontains=word) | Q(description__icontains=word))
    return items


def counts_of(job: Import) -> dict[str, int]:
    tests = _TOTALS | {name: test for name, (_, test) in _tabs(job).items()}
    counted = job.items.aggregate(**{f"{name}_count": Count("pk", filter=test) for name, test in tests.items()})
    return {name: counted[f"{name}_count"] for name in tests}


def page_of(job: Import, query: Mapping[str, Any]) -> dict[str, Any]:
    counts, tabs = counts_of(job), _tabs(job)
    page = Paginator(matching(job, query).defer("text", "definition"), PAGE_SIZE).get_page(query.get("page"))
    return {
        "job": job,
        "counts": counts,
        "tabs": [(name, title, counts[name]) for name, (title, _) in tabs.items() if counts[name]],
        "shown": query["show"] if query.get("show") in tabs else "",
        "page": page,
        "rows": [Row(item, choices.options(item), sum(file.is_script for file in files_of(item))) for item in page],
    }


def _tabs(job: Import) -> Mapping[str, tuple[object, Q]]:
    return _SUMMARY_TABS if job.confirmed else _PREVIEW_TABS
