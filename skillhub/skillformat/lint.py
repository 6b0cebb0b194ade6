"""Whether a skill's tool list agrees with the tools that exist and with its own instructions."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from skillhub.core.text import with_unix_lines
from skillhub.core.words import gettext as _

from .names import TOOL_ALIASES, tool_key
from .problems import Problem, quoted
from .skill import SkillFile

# ASCII only, so that a name is found in text that has no spaces. Parts of paths and addresses are passed over.
_WORD = re.compile(r"(?<![A-Za-z0-9_./-])[A-Za-z0-9][A-Za-z0-9_-]*+(?!/|\.[A-Za-z])")
_MOST_SUGGESTIONS = 20


def lint_tools(skill: SkillFile, known: Collection[str]) -> list[Problem]:
    names = {tool_key(name): name for name in known}
    text = with_unix_lines(skill.text)
    banned = _("%(tool)s is in disallowed-tools too, so the skill cannot call it. Remove it from one of the lists.")
    both = [Problem(skill.tools_line, banned % {"tool": quoted(tool)}) for tool in skill.tools if skill.disallows(tool)]
    return [*both, *_unknown(skill, names, text), *_unlisted(skill, names, text)]


def _unknown(skill: SkillFile, names: dict[str, str], text: str) -> Iterator[Problem]:
    spellings = {alias: names[key] for alias, key in TOOL_ALIASES.items() if key in names} | names
    list_start = len(text) - len(text.split("\n", skill.tools_line - 1)[-1])
    unknown = (tool for tool in skill.tools if tool_key(tool) not in names)
    for index, tool in enumerate(unknown):
        close = get_close_matches(tool_key(tool)[:100], spellings, 1, 0.8) if index < _MOST_SUGGESTIONS else []
        fix = (
            _('Did you mean "%(name)s"?') % {"name": spellings[close[0]]}
            if close
            else _("Remove it, or add a tool of that name.")
        )
        line = _line_at(text, text.find(tool, list_start)) or skill.tools_line
        yield Problem(
            line,
            _("There is no tool named %(tool)s, so it grants nothing. %(fix)s") % {"tool": quoted(tool), "fix": fix},
        )


def _unlisted(skill: SkillFile, names: dict[str, str], text: str) -> Iterator[Problem]:
    missing = names.keys() - {tool_key(tool) for tool in (*skill.tools, *skill.disallowed_tools)}
    for line in skill.instructions.split("\n"):
        for word in _WORD.finditer(line):
            key = tool_key(word[0])
            if key in missing and _names_a_tool(word):
                missing.remove(key)
                yield Problem(
                    _line_at(text, text.find(line + "\n")) or _line_at(text, text.rfind(line)),
                    _("The instructions name %(name)s, but the skill cannot call it. Add it to the tool list.")
                    % {"name": quoted(word[0])},
                )


def _names_a_tool(word: re.Match[str]) -> bool:
    """An ordinary word, such as "translate", counts only where it is marked as a tool."""
    before, after = word.string[word.start() - 1 : word.start()], word.string[word.end() : word.end() + 6]
    if "_" in word[0] or ("-" in word[0] and word[0].islower()):
        return True
    return (before == "`" and after.startswith(("`", "("))) or after.startswith("()") or after.rstrip(" .,") == " tool"


def _line_at(text: str, offset: int) -> int | None:
    return text.count("\n", 0, offset) + 1 if offset >= 0 else None
