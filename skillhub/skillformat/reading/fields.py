"""What the entries of a frontmatter mean."""

import json
import re
from difflib import get_close_matches

from skillhub.core.words import gettext as _

from ..problems import Problem, quoted
from ..skill import SkillFile, Translation
from ..source import Source
from ..values import distinct, one_line, tidy_markdown, tidy_text
from .frontmatter import Frontmatter
from .keys import KNOWN_KEYS, fold
from .toollist import split_tools
from .yamltext import Entry, Value, as_boolean, member

_COMMAS = re.compile(r"[,，、\n]")
_MOST_KEYS_CHECKED = 100
_PHONECLAW_TYPES = {"device", "network", "content"}
_PHONECLAW_KEYS = {fold(key) for key in ("name-zh", "chip_prompt", "chip_label", "requires-time-anchor")}


def read_fields(source: Source, frontmatter: Frontmatter) -> SkillFile:
    fields = _Fields(source, frontmatter)
    fields.check_keys()
    lines = {key: entry.line for key, entry in frontmatter.known.items()}
    declared_type = frontmatter.text("type").lower()
    keys = {fold(entry.key) for entry in frontmatter.entries}
    tools = fields.tools("allowed-tools")
    chinese_name = distinct([frontmatter.text("name-zh")])
    chip_prompt = fields.text("chip_prompt")
    return SkillFile(
        text=source.text,
        name=one_line(fields.text("name")),
        description=fields.text("description"),
        instructions=tidy_markdown("\n".join(source.lines[frontmatter.closing_row + 1 :])),
        tools=tools,
        disallowed_tools=fields.tools("disallowed-tools"),
        examples=distinct([*fields.examples(), chip_prompt]),
        chip=(chip_prompt, one_line(frontmatter.text("chip_label"))),
        triggers=fields.triggers(),
        when_to_use=fields.text("when_to_use"),
        argument_hint=fields.text("argument-hint"),
        requires_time_anchor=fields.flag("requires-time-anchor", default=False),
        model_invocable=not fields.flag("disable-model-invocation", default=False),
        user_invocable=fields.flag("user-invocable", default=True),
        keep_active=fields.keep_active(default=declared_type != "content"),
        declared_type=declared_type,
        wants_no_tools=declared_type == "content" and "allowed-tools" in lines and not tools,
        translations=tuple(Translation("zh", name) for name in chinese_name),
        translated_cues=chinese_name,
        warnings=tuple(fields.warnings),
        name_line=lines.get("name", source.first_row + 1),
        description_line=lines.get("description", source.first_row + 1),
        tools_line=lines.get("allowed-tools", 1),
        type_line=lines.get("type"),
        exported_as=frontmatter.packed.exported_as if frontmatter.packed else "",
        named_by_folder=declared_type in _PHONECLAW_TYPES or not keys.isdisjoint(_PHONECLAW_KEYS),
    )


class _Fields:
    def __init__(self, source: Source, frontmatter: Frontmatter) -> None:
        self._source = source
        self._entries = frontmatter.entries
        self._known = frontmatter.known
        self.warnings = list(frontmatter.warnings)

    def _warn(self, entry: Entry, message: str) -> None:
        self.warnings.append(Problem(entry.line, message))

    def check_keys(self) -> None:
        absent = {folded: key for folded, key in KNOWN_KEYS.items() if key not in self._known}
        for entry in self._entries[:_MOST_KEYS_CHECKED]:
            folded = fold(entry.key)[:64]
            if folded in KNOWN_KEYS or not entry.value:
                continue
            # Compared with every key, so that a typo of one that is present is not taken for its opposite.
            close = ["allowedtools"] if folded == "tools" else get_close_matches(folded, KNOWN_KEYS, 1, 0.85)
            if close and close[0] in absent:
                self._warn(
                    entry,
                    _('%(key)s has no effect. Did you mean "%(name)s"?')
                    % {"key": quoted(entry.key), "name": absent[close[0]]},
                )

    def text(self, key: str) -> str:
        entry = self._known.get(key)
        if entry is None:
            return ""
        if not isinstance(entry.value, str):
            return self._as_written(entry, key)
        if key == "description" and entry.comment and self._is_bare(entry):
            self._warn(entry, _('The description stops at " #", which starts a comment. To keep the rest, add quotes.'))
        return tidy_text(entry.value)

    def _written(self, entry: Entry) -> str:
        if entry.packed:
            return json.dumps(entry.value, ensure_ascii=False)
        text = "\n".join(self._source.lines[entry.rows.start : entry.rows.stop])
        return one_line(text.removesuffix(entry.comment).partition(":")[2])

    def _is_bare(self, entry: Entry) -> bool:
        return not self._written(entry).startswith(("'", '"'))

    def _as_written(self, entry: Entry, key: str) -> str:
        if key != "argument-hint":  # "[file]" is the customary way to write a hint.
            self._warn(
                entry,
                _("YAML takes %(key)s for a list or a map. It was read as text; put it in quotes.")
                % {"key": quoted(key)},
            )
        return self._written(entry)

    def flag(self, key: str, *, default: bool) -> bool:
        entry = self._known.get(key)
        return self._boolean(entry, key, entry.value, default) if entry else default

    def _boolean(self, entry: Entry, key: str, value: "Value | None", default: bool) -> bool:
        if (answer := as_boolean(value)) is not None:
            return answer
        if value:
            self._warn(
                entry,
                _("%(key)s was taken as %(default)s. Write true or false.")
                % {"key": quoted(key), "default": str(default).lower()},
            )
        return default

    def keep_active(self, *, default: bool) -> bool:
        history = self._known.get("history")
        if history is None:
            return default
        return self._boolean(history, "keep_active_skill", member(history.value, "keep_active_skill"), default)

    def tools(self, key: str) -> tuple[str, ...]:
        entry = self._known.get(key)
        if entry and isinstance(entry.value, str):
            return distinct(split_tools(entry.value))
        return self._texts(entry, "name", _('Write each as "- tool_name".'))

    def triggers(self) -> tuple[str, ...]:
        entry = self._known.get("triggers")
        if entry and isinstance(entry.value, str):
            return distinct(word.strip("[]\"' ") for word in _COMMAS.split(entry.value))
        return self._texts(entry, "", _('Write each as "- phrase", in quotes if it has a colon.'))

    def examples(self) -> tuple[str, ...]:
        return self._texts(self._known.get("examples"), "query", _('Write each as "- query: what someone asks".'))

    def _texts(self, entry: Entry | None, key: str, advice: str) -> tuple[str, ...]:
        """A list's items, each either text or a map with text under `key`."""
        if entry is None:
            return ()
        items = entry.value if isinstance(entry.value, list) else [entry.value]
        values = [item if isinstance(item, str) else member(item, key) for item in items if item]
        texts = [value for value in values if isinstance(value, str)]
        if len(texts) < len(values):
            self._warn(
                entry,
                _("Some entries of %(key)s could not be read and have no effect. %(advice)s")
                % {"key": quoted(entry.key), "advice": advice},
            )
        return distinct(texts)
