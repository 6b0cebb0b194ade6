"""All the cases of a skill: its examples, its trigger sets and its evals.json."""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from skillhub.core.text import load_json
from skillhub.core.words import gettext as _

from ..names import tool_key
from ..problems import Problem, SkillFileError, abridge, in_file, quoted
from ..skill import SkillFile
from ..source import BOM, decode
from .arguments import bare
from .shapes import ANY_TOOL, MAX_TEXT, Case, case_from

CASES_PATH, TRIGGERS_PATH = "evals/evals.json", "evals/triggers.json"
MAX_CASE_FILES, MAX_CASES, MAX_PATTERNS = 20, 1000, 500
_CASE_FILE = re.compile(r"evals/[^/]+\.json", re.IGNORECASE)
_KNOWN_NAMES = ("evals.json", "triggers.json", "eval_queries.json")
_ALWAYS_THERE = (ANY_TOOL, "read_skill_file", "run_script")


@dataclass(frozen=True)
class Entry:
    key: str  # The same in every version of the skill that has this case.
    case: Case
    path: str = ""  # Empty for an example, which is in SKILL.md.
    position: int = 0


@dataclass
class Suite:
    entries: list[Entry] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)  # Each stands for cases that cannot run.
    warnings: list[Problem] = field(default_factory=list)

    def find(self, key: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.key == key), None)


def is_case_file(path: str) -> bool:
    return bool(_CASE_FILE.fullmatch(path))


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def read_suite(skill: SkillFile, files: Mapping[str, bytes]) -> Suite:
    suite = read_case_files(skill, files)
    if skill.model_invocable:  # Otherwise its examples only show how to call it by name.
        examples = (case_from({"prompt": each[:MAX_TEXT], "should_trigger": True}) for each in skill.examples)
        suite.entries[:0] = [Entry(key_of("example", each.prompt), each) for each in examples]
    return suite


def read_case_files(skill: SkillFile, files: Mapping[str, bytes]) -> Suite:
    suite, paths = Suite(), sorted(filter(is_case_file, files))
    if len(paths) > MAX_CASE_FILES:
        suite.errors.append(
            Problem(None, _("evals/ can have %(limit)s JSON files. Join or move some.") % {"limit": MAX_CASE_FILES})
        )
        return suite
    patterns, examples = 0, {bare(each) for each in skill.examples if paths and skill.model_invocable}
    for path in paths:
        errors: list[Problem] = []
        try:
            items = items_in(load_document(files[path]), path) or []
            if len(suite.entries) + len(items) > MAX_CASES:
                raise SkillFileError(
                    _("A skill can have %(limit)s cases, and this file takes it past that.")
                    % {"limit": f"{MAX_CASES:,}"}
                )
            patterns = counted_patterns(items, patterns)
        except SkillFileError as error:
            items, errors = [], [error.problem]
        entries = list(entries_of(items, path, errors))
        suite.entries += entries
        doubts = [problem for each in entries for problem in _doubts(each, items[each.position], skill, files)]
        doubts += (_contradiction(each, items[each.position]) for each in entries if _denies(each.case, examples))
        suite.errors += (in_file(path, problem) for problem in abridge(errors))
        suite.warnings += (in_file(path, problem) for problem in abridge(doubts))
    return suite


def counted_patterns(items: list[Any], so_far: int = 0) -> int:
    """Each is compiled whenever the skill is linted."""
    if (count := so_far + json.dumps(items).count('matches": ')) > MAX_PATTERNS:
        raise SkillFileError(
            _("A skill's cases can have %(limit)s patterns. Check with contains where that will do.")
            % {"limit": MAX_PATTERNS}
        )
    return count


def load_document(data: bytes) -> Any:
    if not (text := decode(data).lstrip(BOM)).strip():
        raise SkillFileError(_("The file is empty. Put cases in it, or remove it."))
    try:
        return load_json(text)
    except ValueError as error:
        raise SkillFileError(_("This is not valid JSON: %(error)s.") % {"error": error}) from None


def items_in(document: Any, path: str) -> list[Any] | None:
    """The document's own list of cases. None for other JSON, such as a report of grades."""
    if isinstance(document, dict) and isinstance(document.get("evals"), list):
        return document["evals"]  # type: ignore[no-any-return]
    is_named = posixpath.basename(path).lower() in _KNOWN_NAMES
    if isinstance(document, list):
        is_ours = any(isinstance(each, dict) and ("query" in each or "prompt" in each) for each in document)
        return document if is_ours or is_named or not document else None
    if is_named or (isinstance(document, dict) and "evals" in document):
        raise SkillFileError(_('It must be {"evals": [cases]}, or a list of {"query": ..., "should_trigger": ...}.'))
    return None


def is_trigger(item: Any) -> bool:
    return isinstance(item, dict) and "query" in item and "prompt" not in item


def entries_of(items: list[Any], path: str, errors: list[Problem]) -> Iterator[Entry]:
    seen: set[str] = set()
    for position, item in enumerate(items):
        try:
            if isinstance(item, dict) and "should_trigger" in item and not (item.get("query") or item.get("prompt")):
                raise ValueError(_("its query or prompt is missing"))
            case = case_from(item)
            if is_trigger(item) and case.expects_nothing:
                raise ValueError(_("should_trigger: it is missing"))
            if (key := key_of(path, str(item.get("id", case.prompt)))) in seen:
                same = (
                    _("an earlier case has the same id") if "id" in item else _("an earlier case has the same message")
                )
                raise ValueError(same)
        except ValueError as error:
            name, cause = _named(item, position), str(error).rstrip("?？")
            errors.append(Problem(None, _("%(name)s cannot run: %(cause)s.") % {"name": name, "cause": cause}))
        else:
            seen.add(key)
            yield Entry(key, case, path, position)


def _named(item: Any, position: int) -> str:
    facts = item if isinstance(item, dict) else {}
    title = next((facts[key] for key in ("name", "prompt", "query") if isinstance(facts.get(key), str)), "")
    number = facts["id"] if isinstance(facts.get("id"), int) else position + 1
    return (
        _("Case %(number)s (%(title)s)") % {"number": number, "title": quoted(title)}
        if title.strip()
        else _("Case %(number)s") % {"number": number}
    )


def input_path(typed: str, files: Mapping[str, bytes]) -> str | None:
    """The bundled file that a case attaches. Never a file of cases, which holds the expected answers."""
    path = posixpath.normpath(typed.replace("\\", "/"))
    return next((each for each in (path, f"evals/{path}") if each in files and not is_case_file(each)), None)


def tools_in(case: Case) -> list[str]:
    """Those that it needs the skill to have. One that must never be called need not be listed."""
    wanted = [check.value for check in case.checks if check.kind in ("called", "asks_before")]
    return list(dict.fromkeys([*wanted, *(canned.tool for canned in case.tool_results)]))


def _denies(case: Case, examples: set[str]) -> bool:
    return case.should_trigger is False and not case.history and bare(case.prompt) in examples


def _contradiction(entry: Entry, item: Any) -> Problem:
    message = _("%(name)s should not trigger the skill, but is also one of its examples. Remove one of the two.")
    return Problem(None, message % {"name": _named(item, entry.position)})


def _doubts(entry: Entry, item: Any, skill: SkillFile, files: Mapping[str, bytes]) -> Iterator[Problem]:
    case, name = entry.case, _named(item, entry.position)
    if case.expects_nothing:
        yield Problem(None, _("%(name)s expects nothing, so it cannot pass. Add an expectation.") % {"name": name})
    if tools := tools_in(case):
        listed = set(map(tool_key, (*skill.granted_tools, *_ALWAYS_THERE)))
        for tool in (each for each in tools if tool_key(each) not in listed):
            yield Problem(
                None,
                _("%(name)s names the tool %(tool)s, which the skill does not list.")
                % {"name": name, "tool": quoted(tool)},
            )
    for barred in (tool_key(each.value) for each in case.checks if each.kind == "never_called"):
        keys = list(map(tool_key, skill.granted_tools[:200]))
        if barred not in keys and (meant := get_close_matches(barred[:128], keys, 1, 0.9)):
            yield Problem(
                None,
                _("%(name)s forbids %(barred)s, which is no tool of the skill. Is it %(other_name)s?")
                % {"name": name, "barred": quoted(barred), "other_name": meant[0]},
            )
    for typed in (each for each in case.files if not input_path(each, files)):
        yield Problem(
            None,
            _("%(name)s attaches %(typed)s, which is not among the skill's files.")
            % {"name": name, "typed": quoted(typed)},
        )
