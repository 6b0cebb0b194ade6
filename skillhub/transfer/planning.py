"""Describes each thing that was found, and proposes what to do with it. Writes nothing."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.core.errors import text_of
from skillhub.core.text import storable
from skillhub.library.files import manifest_of
from skillhub.library.lint import kind_of, resolve
from skillhub.skillformat import Failure, Found, FoundTool, Problem, in_language, tool_key
from skillhub.tools import address
from skillhub.tools.access import all_tools
from skillhub.tools.base import Tool
from skillhub.tools.http import HttpTool
from skillhub.tools.sandbox import actions as sandbox
from skillhub.tools.sandbox.shell import OwnCommand
from skillhub.transfer.findings import ComingTool, Finding, warnings_of
from skillhub.transfer.holdings import Held, Holdings, digest_of
from skillhub.transfer.models import COPIES, Choice, Clash, Item, Kind, Outcome

BATCH_ITEMS, BATCH_BYTES = 50, 2**21
NOTE = gettext_noop("Imported")


class Planned(NamedTuple):
    item: Item
    files: Mapping[str, bytes] = {}


class Planner:
    def __init__(self, user: User) -> None:
        self._holdings, self._language = Holdings(user), user.language
        self._tools: list[Tool] = all_tools(user)
        self._seen: set[bytes] = set()
        self._hidden: set[str] = set()
        self._updated: set[int] = set()
        self._unchanged: set[int] = set()

    def in_batches(self, findings: Iterable[Finding]) -> Iterator[list[Planned]]:
        """Each small enough to hold in memory, and to write in one short transaction."""
        batch, size = [], 0
        for finding in findings:
            batch.append(planned := self._plan(finding))
            size += len(planned.item.text) + sum(map(len, planned.files.values()))
            if len(batch) == BATCH_ITEMS or size > BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _plan(self, finding: Finding) -> Planned:
        item, what = Item(path=storable(finding.path)), finding.what
        if isinstance(what, Failure):
            item.line = what.problem.line
            return Planned(_failed(item, what.problem.message))
        if isinstance(what, FoundTool):
            return Planned(self._tool(item, what))
        item.source, item.text_only = storable(finding.source), finding.text_only
        self._describe(item, what)
        self._propose(item)
        return Planned(item, what.files)

    def _describe(self, item: Item, found: Found) -> None:
        skill, tools = found.skill, resolve(found.skill, self._tools)
        item.kind, item.name, item.slug, item.description = (
            Kind.SKILL,
            skill.name,
            found.slug,
            storable(in_language(skill, found.files, self._language).description),
        )
        item.text, item.manifest, item.badge = skill.text, manifest_of(found.files), kind_of(tools.values())
        item.tools = [[name, tools[name].effects.risky if name in tools else None] for name in skill.granted_tools]
        _warn(item, *warnings_of(found, self._tools))

    def _propose(self, item: Item) -> None:
        holdings, digest = self._holdings, digest_of(item)
        if (held := holdings.identical(item)) and held.pk not in self._updated:
            item.clash = Clash.UNCHANGED
            self._unchanged.add(held.pk)
        elif digest in self._seen:
            item.clash = Clash.REPEATED
        elif held := next(filter(self._is_unclaimed, holdings.from_same_source(item)), None):
            item.clash = Clash.SAME_SOURCE
            self._updated.add(held.pk)
            if not held.note.startswith(NOTE):
                edited = _(
                    "You edited this skill after you imported it. A replacement leaves your text in its history."
                )
                _warn(item, Problem(None, edited))
        elif held := holdings.by_slug.get(item.slug):
            item.clash = Clash.OWN
        elif item.slug in holdings.built_in:
            item.clash = Clash.BUILT_IN
        elif not holdings.is_free(item.slug):
            item.clash = Clash.BATCH
        self._seen.add(digest)
        item.skill_id = held.pk if held and item.clash != Clash.REPEATED else None
        item.free_slug = holdings.free_slug(item.slug)
        if item.clash in COPIES:
            item.choice = Choice.SKIP
        elif item.clash == Clash.SAME_SOURCE:
            item.choice = Choice.REPLACE
        elif item.clash == Clash.BUILT_IN and item.slug not in self._hidden:  # A user's own skill wins the name.
            item.choice = Choice.REPLACE
            self._hidden.add(item.slug)
        else:
            item.choice = Choice.ADD
            holdings.reserve(item.free_slug)

    def _is_unclaimed(self, held: Held) -> bool:
        return held.pk not in self._updated and held.pk not in self._unchanged

    def _tool(self, item: Item, found: FoundTool) -> Item:
        item.kind, item.name, item.description = Kind.TOOL, storable(found.name), storable(found.description)
        try:
            fields = _shell_fields(item, found) if found.command else _http_fields(item, found)
        except ValueError as error:
            return _failed(item, _("The tool %(name)s cannot be made. %(error)s") % {"name": item.name, "error": error})
        coming = ComingTool(found)
        item.tools = [[item.name, coming.effects.risky]]
        item.definition = json.dumps({field: getattr(found, field) for field in fields})
        _warn(item, *found.warnings)
        # Never replaced: a tool has no history, and the user's may hold secret headers.
        match next((tool for tool in self._tools if tool_key(tool.name) == tool_key(found.name)), None):
            case None:
                item.choice = Choice.ADD
                self._tools.append(coming)
            case HttpTool(row=row):
                item.clash = Clash.UNCHANGED if (row.method, row.url) == (found.method, found.url) else Clash.OWN
            case OwnCommand(row=own):
                item.clash = Clash.UNCHANGED if own.command == item.source else Clash.OWN
            case ComingTool(found=earlier):
                item.clash = Clash.REPEATED if replace(earlier, path=found.path) == found else Clash.BATCH
            case _:
                item.clash = Clash.BUILT_IN
        return item


def _http_fields(item: Item, found: FoundTool) -> tuple[str, ...]:
    item.source = f"{found.method} {address.origin_of(found.url)}/…"
    return "name", "description", "method", "url", "parameters"


def _shell_fields(item: Item, found: FoundTool) -> tuple[str, ...]:
    try:
        definition = sandbox.Definition(found.name, found.command, found.description, found.parameters)
        item.source = sandbox.columns(definition)["command"]
    except ValidationError as error:
        raise ValueError(text_of(error)) from None
    return "name", "description", "command", "parameters"


def _warn(item: Item, *problems: Problem) -> None:
    item.warnings = [*item.warnings, *([problem.line, storable(problem.message)] for problem in problems)]
    item.has_warnings = bool(item.warnings)


def _failed(item: Item, problem: str) -> Item:
    item.kind, item.outcome, item.problem = Kind.FAILURE, Outcome.FAILED, storable(problem)
    return item
