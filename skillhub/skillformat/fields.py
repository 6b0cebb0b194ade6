"""What the entries of a frontmatter mean."""

import re
from difflib import get_close_matches

from .frontmatter import Frontmatter
from .keys import KNOWN_KEYS, fold
from .problems import Problem, quoted
from .skill import SkillFile
from .source import Source
from .toollist import split_tools
from .values import distinct, one_line, tidy_markdown, tidy_text
from .yamltext import Entry, Value

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_COMMAS = re.compile(r"[,，、\n]")
_MOST_KEYS_CHECKED = 100


def read_fields(source: Source, frontmatter: Frontmatter) -> SkillFile:
    fields = _Fields(source, frontmatter)
    fields.check_keys()
    tools = frontmatter.known.get("allowed-tools")
    return SkillFile(
        text=source.text,
        name=one_line(fields.text("name")),
        description=fields.text("description"),
        instructions=tidy_markdown("\n".join(source.lines[frontmatter.closing_row + 1 :])),
        tools=fields.tools("allowed-tools"),
        tools_line=tools.line if tools else 1,
        disallowed_tools=fields.tools("disallowed-tools"),
        examples=distinct([*fields.examples(), fields.text("chip_prompt")]),
        triggers=fields.triggers(),
        when_to_use=fields.text("when_to_use"),
        argument_hint=fields.text("argument-hint"),
        requires_time_anchor=fields.flag("requires-time-anchor", default=False),
        model_invocable=not fields.flag("disable-model-invocation", default=False),
        user_invocable=fields.flag("user-invocable", default=True),
        keep_active=fields.keep_active(),
        warnings=tuple(fields.warnings),
    )


def _member(value: Value, key: str) -> "Value | None":
    members = value.items() if isinstance(value, dict) else ()
    return next((member for name, member in members if fold(name) == fold(key)), None)


class _Fields:
    def __init__(self, source: Source, frontmatter: Frontmatter) -> None:
        self._source = source
        self._entries = frontmatter.entries
        self._known = frontmatter.known
        self.warnings = list(frontmatter.warnings)

    def _warn(self, entry: Entry, message: str) -> None:
        self.warnings.append(Problem(entry.line, message))

    def check_keys(self) -> None:
        if (hooks := self._known.get("hooks")) and hooks.value:
            self._warn(hooks, "Skillhub never runs hooks, but other agents may. Remove them unless you trust them.")
        absent = {folded: key for folded, key in KNOWN_KEYS.items() if key not in self._known}
        for entry in self._entries[:_MOST_KEYS_CHECKED]:
            folded = fold(entry.key)[:64]
            if folded in KNOWN_KEYS or not entry.value:
                continue
            # Compared with every key, so that a typo of one that is present is not taken for its opposite.
            close = ["allowedtools"] if folded == "tools" else get_close_matches(folded, KNOWN_KEYS, 1, 0.85)
            if close and close[0] in absent:
                self._warn(entry, f'{quoted(entry.key)} has no effect. Did you mean "{absent[close[0]]}"?')

    def text(self, key: str) -> str:
        entry = self._known.get(key)
        if entry is None:
            return ""
        if not isinstance(entry.value, str):
            return self._as_written(entry, key)
        if key == "description" and entry.comment and self._is_bare(entry):
            self._warn(entry, 'The description stops at " #", which starts a comment. To keep the rest, add quotes.')
        return tidy_text(entry.value)

    def _written(self, entry: Entry) -> str:
        text = "\n".join(self._source.lines[entry.rows.start : entry.rows.stop])
        return one_line(text.removesuffix(entry.comment).partition(":")[2])

    def _is_bare(self, entry: Entry) -> bool:
        return not self._written(entry).startswith(("'", '"'))

    def _as_written(self, entry: Entry, key: str) -> str:
        if key != "argument-hint":  # "[file]" is the customary way to write a hint.
            self._warn(entry, f"YAML takes {quoted(key)} for a list or a map. It was read as text; put it in quotes.")
        return self._written(entry)

    def flag(self, key: str, *, default: bool) -> bool:
        entry = self._known.get(key)
        return self._boolean(entry, key, entry.value, default) if entry else default

    def _boolean(self, entry: Entry, key: str, value: "Value | None", default: bool) -> bool:
        if isinstance(value, str) and (word := value.strip().casefold()) in _BOOLEANS:
            return _BOOLEANS[word]
        if value:
            self._warn(entry, f"{quoted(key)} was taken as {str(default).lower()}. Write true or false.")
        return default

    def keep_active(self) -> bool:
        kind = self._known.get("type")
        default = not (kind and isinstance(kind.value, str) and kind.value.strip().casefold() == "content")
        history = self._known.get("history")
        if history is None:
            return default
        return self._boolean(history, "keep_active_skill", _member(history.value, "keep_active_skill"), default)

    def tools(self, key: str) -> tuple[str, ...]:
        entry = self._known.get(key)
        if entry and isinstance(entry.value, str):
            return distinct(split_tools(entry.value))
        return self._texts(entry, "name", 'Write each as "- tool_name".')

    def triggers(self) -> tuple[str, ...]:
        entry = self._known.get("triggers")
        if entry and isinstance(entry.value, str):
            return distinct(word.strip("[]\"' ") for word in _COMMAS.split(entry.value))
        return self._texts(entry, "", 'Write each as "- phrase", in quotes if it has a colon.')

    def examples(self) -> tuple[str, ...]:
        return self._texts(self._known.get("examples"), "query", 'Write each as "- query: what someone asks".')

    def _texts(self, entry: Entry | None, member: str, advice: str) -> tuple[str, ...]:
        """A list's items, each either text or a map with text under `member`."""
        if entry is None:
            return ()
        items = entry.value if isinstance(entry.value, list) else [entry.value]
        values = [item if isinstance(item, str) else _member(item, member) for item in items if item]
        texts = [value for value in values if isinstance(value, str)]
        if len(texts) < len(values):
            self._warn(entry, f"Some entries of {quoted(entry.key)} could not be read and have no effect. {advice}")
        return distinct(texts)
