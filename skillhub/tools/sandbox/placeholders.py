"""A command with `{placeholders}`. Raises ValueError with the cause.

No value is ever put into the command's text. Each placeholder becomes a reference to a variable, and the shell does not
read what a variable holds as syntax. So a quote that is misjudged here can garble a word, but cannot run anything.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from skillhub.engine.schema import Json

MAX_VALUE_BYTES = 100_000  # Linux refuses a variable of 128 KiB.
MAX_DEPTH = 20
_TOKEN = re.compile(
    r"""\{(?P<name>[\w-]+)\}
    | (?P<here><<-?[ \t]*)(?P<quote>['"]|\\?)(?P<end>[\w.-]+)(?P=quote)?
    | \$\(\( | \$[({] | .""",
    re.VERBOSE | re.DOTALL,
)
_RUNS_ITS_ARGUMENT = re.compile(
    r"""\s*(?:(?:then|do|else|if|while|until|command|!|\{)\s+)*(?:eval|trap)\s.*
    | (?:.*[\s/])?(?:ba|da|k|z)?sh\s+(?:-\w+\s+)*-\w*c\s+\S*""",
    re.VERBOSE | re.DOTALL,
)
_CODE, _SUM, _HERE = ("", "(", "`"), "$((", "<<"


@dataclass
class Template:
    script: str = ""
    variables: dict[str, str] = field(default_factory=dict)  # By parameter, for those that are used.
    numbers: set[str] = field(default_factory=set)  # The parameters that stand in arithmetic.

    def environment(self, arguments: Json) -> dict[str, str]:
        """An argument that is left out is empty text."""
        values = {}
        for name, variable in self.variables.items():
            value = arguments.get(name, "")
            text = values[variable] = value if isinstance(value, str) else json.dumps(value)
            if name in self.numbers and not re.fullmatch(r"-?(?:0|[1-9][0-9]{0,17})", text):
                raise ValueError(
                    _("%(name)s must be a whole number, because the command calculates with it.") % {"name": name}
                )
            if "\0" in text:
                raise ValueError(
                    _("%(name)s holds a NUL character, which no command can be given. Remove it.") % {"name": name}
                )
            if len(text.encode()) > MAX_VALUE_BYTES:
                raise ValueError(
                    _("%(name)s is longer than %(limit)s bytes.") % {"name": name, "limit": f"{MAX_VALUE_BYTES:,}"}
                )
        return values


def read(command: str, names: Sequence[str]) -> Template:
    template = Template()
    template.script = _Reader(command, names, template, [_Level("")]).script()
    return template


@dataclass
class _Level:
    opener: str
    words: str = ""  # The simple command so far, with a letter for whatever is quoted.


class _Reader:
    def __init__(self, text: str, names: Sequence[str], template: Template, levels: list[_Level]) -> None:
        self._text, self._at, self._names, self._template, self._levels = text, 0, names, template, levels
        self._documents: list[re.Match[str]] = []  # Here-documents that begin on the next line.

    def script(self) -> str:
        parts, depth = [], len(self._levels)
        while token := _TOKEN.match(self._text, self._at):
            if len(self._levels) > MAX_DEPTH:
                raise ValueError(_("The command is nested more than %(limit)s deep.") % {"limit": MAX_DEPTH})
            self._at = token.end()
            parts.append(self._placeholder(token["name"]) if token["name"] else self._syntax(token))
        if len(self._levels) > depth:
            raise ValueError(_("A %(opener)s in the command is never closed.") % {"opener": self._levels[-1].opener})
        return "".join(parts)

    def _placeholder(self, name: str) -> str:
        opener = self._levels[-1].opener
        if name not in self._names:
            # Programs for awk and jq have braces of their own, and patterns have counts.
            if opener in ("'", _HERE) or name[0].isdecimal():
                return f"{{{name}}}"
            raise ValueError(
                _("There is no parameter %(name)s. Add it, or put {%(name)s} in single quotes to keep it.")
                % {"name": name}
            )
        if any(_RUNS_ITS_ARGUMENT.fullmatch(level.words) for level in self._levels):
            raise ValueError(
                _(
                    "There, {%(name)s} would be run as shell code. Pass it as an argument instead: sh -c 'echo "
                    '"$1"\' sh {%(name)s}'
                )
                % {"name": name}
            )
        variable = self._template.variables.setdefault(name, f"ARGUMENT_{self._names.index(name) + 1}")
        self._levels[-1].words += "x"
        if any(level.opener == _SUM for level in self._levels):
            self._template.numbers.add(name)
            return f"${{{variable}}}"
        # One word, never split or matched against files, both inside and outside double quotes.
        reference = f'${{{variable}+"${variable}"}}'
        return f"'{reference}'" if opener == "'" else reference

    def _syntax(self, token: re.Match[str]) -> str:
        level, text = self._levels[-1], token[0]
        in_code = level.opener in _CODE
        if token["here"]:
            if in_code:
                self._documents.append(token)
                return token["here"] + token["end"]
            self._at, text = token.start() + 1, "<"
        if level.opener == "'":
            if text == "'":
                self._levels.pop()
            elif text == "${":
                self._at, text = self._at - 1, "$"
        elif text == "\\":
            level.words += "x"
            return text + self._take(".?")
        elif text == {"(": ")"}.get(level.opener, level.opener):
            self._levels.pop()
        elif level.opener == _SUM and text == ")":
            self._levels.pop()
            return text + self._take(r"\)?")
        elif text in (_SUM, "$(", "`") or (in_code and text in "'\"(") or (level.opener == _SUM and text == "("):
            level.words += "x"
            self._levels.append(_Level("(" if text == "$(" else text))
        elif in_code:
            return self._plain(level, text)
        return text

    def _plain(self, level: _Level, text: str) -> str:
        if text == "#" and not level.words[-1:].strip():
            return text + self._take(r"[^\n]*")
        level.words = "" if text in ";&|\n" else level.words + text
        while text.endswith("\n") and self._documents:
            text += self._document(self._documents.pop(0))
        return text

    def _document(self, start: re.Match[str]) -> str:
        indent = r"\t*" if "-" in start["here"] else ""
        end = re.compile(rf"^{indent}{re.escape(start['end'])}$\n?", re.MULTILINE).search(self._text, self._at)
        if not end:
            raise ValueError(_("The here-document has no last line %(end)s.") % {"end": start["end"]})
        body, self._at = self._text[self._at : end.start()], end.end()
        if start["quote"]:  # Its quotes were taken off so that placeholders work. Nothing else may.
            body = re.sub(r"[\\$`]", r"\\\g<0>", body)
        return _Reader(body, self._names, self._template, [*self._levels, _Level(_HERE)]).script() + end[0]

    def _take(self, pattern: str) -> str:
        found = re.compile(pattern, re.DOTALL).match(self._text, self._at)
        assert found
        self._at = found.end()
        return found[0]
