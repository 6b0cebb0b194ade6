"""JSON files: whose export each one is, and its items."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from skillhub.core.text import load_json
from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, quoted
from . import anylm, openwebui
from .items import Batch, Entry, Failure, Item, content_of
from .records import Record, as_record

MAX_JSON_BYTES = 100 * 1024 * 1024

# Markdown can open with a bracket too. Comments are let through so that they get JSON's error, with its line.
_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*+(?://.*+\s*+)*+(?:\{\s*+["}/]|\[\s*+(?:[\w"]++,\s*+)*+(?:\{|\]\s*+$))')
_FENCE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+```(?:json)?(?=\s)", re.IGNORECASE)
_MARKS = re.compile(rb'"(?:toolNames|enabledBuiltins)"\s*+:|"custom"\s*+:\s*+\[|"path"\s*+:\s*+"SKILL\.md"')

Loader = Callable[[str, Record], Item]


def is_json(data: bytes) -> bool:
    return _OPENING.match(_unfenced(data)) is not None


def _unfenced(data: bytes) -> bytes:
    """JSON copied from a chat comes in a code block."""
    fence = _FENCE.match(data)
    return data[fence.end() :].rstrip()[:-3] if fence and data.rstrip().endswith(b"```") else data


def plan_export(entry: Entry, data: bytes, *, alone: bool) -> list[Batch]:
    """Among other files, JSON counts only if it is evidently an export."""
    try:
        values, load = _values(data)
    except SkillFileError:
        if alone or _MARKS.search(data):
            raise
        return []
    records = [value for value in values if isinstance(value, dict)]
    is_evident = anylm.is_evident if load is anylm.load else openwebui.is_evident
    if not values or not (alone or any(map(is_evident, records))):
        return []
    has_tools = load is anylm.load and any(map(anylm.is_tool, records))
    return [Batch(entry.path, len(values), partial(_items, entry), has_tools)]


def _values(data: bytes) -> tuple[list[Any], Loader]:
    if len(data) > MAX_JSON_BYTES:
        raise SkillFileError(
            _("The file is larger than %(limit)s MiB. Export it as a zip, or in parts.")
            % {"limit": MAX_JSON_BYTES >> 20}
        )
    try:
        value = load_json(_unfenced(data))
    except ValueError as error:
        raise SkillFileError(
            _("This is not valid JSON: %(error)s. Correct it, or export it again.") % {"error": error}
        ) from None
    if isinstance(value, dict) and isinstance(value.get("custom"), list):
        return value["custom"], anylm.load
    values = value if isinstance(value, list) else [value]
    is_export = any(isinstance(value, dict) and openwebui.is_skill(value) for value in values)
    return values if is_export else [], openwebui.load


def _items(entry: Entry) -> Iterator[Item]:
    values, load = _values(content_of(entry))
    for number, value in enumerate(values, 1):
        path = f"{entry.path}#{number}"
        try:
            yield load(path, as_record(value))
        except SkillFileError as error:
            yield Failure(path, _named(error.problem, value))


def _named(problem: Problem, value: object) -> Problem:
    """A line of the skill is no line of the JSON file, so the name says where to look."""
    name = value.get("name") if isinstance(value, dict) else None
    if not isinstance(name, str) or not name.strip() or quoted(name) in problem.message:
        return Problem(None, problem.message)
    return Problem(None, f"{quoted(name)}: {problem.message}")
