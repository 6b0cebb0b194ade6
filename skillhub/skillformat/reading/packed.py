"""What a strict export keeps under `metadata`, because Agent Skills has no place for it at the top level."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from skillhub.core.text import load_json
from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, quoted
from ..source import Source, indent_of
from ..values import distinct
from .keys import MAX_DESCRIPTION_LENGTH, fold
from .toollist import split_tools
from .yamltext import MAX_NODES, Entry, Value, last_entry, storable

TOOLS_KEY = "skillhub-tools"
FIELDS_KEY = "skillhub-fields"

_PACKED_KEY = re.compile(rf"""\s++["']?({TOOLS_KEY}|{FIELDS_KEY})["']?\s*+:""")


@dataclass(frozen=True)
class Packed:
    exported_as: str  # The top-level name.
    name: str
    description: str | None = None  # Only if the top level cannot hold it.
    tools: tuple[str, ...] = ()
    others: dict[str, Value] = field(default_factory=dict)
    rows: dict[str, range] = field(default_factory=dict)  # Of the two keys, where they have lines of their own.

    def metadata(self) -> dict[str, str]:
        fields: dict[str, Value] = {}
        if "title" in self.others:  # The author's own key, which must not be taken for the name.
            fields["name"] = self.name
        elif self.name != self.exported_as:
            fields["title"] = self.name
        if self.description is not None:
            fields["description"] = self.description
        fields |= self.others
        tools = " ".join(self.tools)
        if _tools_in(tools) != self.tools:
            tools = json.dumps(self.tools, ensure_ascii=False)
        texts = {TOOLS_KEY: tools, FIELDS_KEY: json.dumps(_to_json(fields), ensure_ascii=False) if fields else ""}
        return {key: text for key, text in texts.items() if text}


def short_description(description: str, exported_as: str) -> str:
    """Agent Skills allows neither a long description nor an empty one."""
    return description[:MAX_DESCRIPTION_LENGTH].rstrip() or exported_as


def read_packed(source: Source, written: list[Entry]) -> Packed | None:
    metadata = last_entry(written, "metadata")
    if not metadata or not isinstance(metadata.value, dict) or not metadata.value.keys() & {TOOLS_KEY, FIELDS_KEY}:
        return None
    rows = _rows(source, metadata)
    fields = _fields_in(metadata.value.get(FIELDS_KEY) or {}, rows.get(FIELDS_KEY, metadata.rows).start + 1)
    exported_as = _text(last_entry(written, "name"))
    name = fields.pop("name" if "name" in fields else "title", "")
    description = fields.pop("description", None)
    tools = _tools_in(metadata.value.get(TOOLS_KEY, ""))
    storable("".join(tools), metadata.line)
    return Packed(
        exported_as=exported_as,
        name=name if name and isinstance(name, str) else exported_as,
        description=description if isinstance(description, str) else None,
        tools=tools,
        others=fields,
        rows=rows,
    )


def unpack(packed: Packed, written: list[Entry], warnings: list[Problem]) -> list[Entry]:
    """The entries as they were before the export. What has since been written at the top level wins."""
    metadata = last_entry(written, "metadata")
    assert metadata is not None
    assert isinstance(metadata.value, dict)
    fields_rows, tools_rows = (packed.rows.get(key, metadata.rows) for key in (FIELDS_KEY, TOOLS_KEY))
    restored = [Entry(key, value, fields_rows, packed=True) for key, value in packed.others.items()]
    if packed.tools:
        restored.append(Entry("allowed-tools", list(packed.tools), tools_rows, packed=True))
    entries = [_with_whole_value(entry, packed, warnings) for entry in written if entry is not metadata]
    taken = {fold(entry.key): entry.line for entry in entries}
    own = _unpacked_part(metadata.value)
    for entry in restored:
        if entry.key == "metadata":
            more = _unpacked_part(entry.value)
            own = more | own if isinstance(more, dict) and isinstance(own, dict) else own or more
        elif line := taken.get(fold(entry.key)):
            message = _("%(key)s is also set on line %(line)s, which is the one that counts. Remove one.") % {
                "key": quoted(entry.key),
                "line": line,
            }
            warnings.append(Problem(entry.line, message))
        else:
            entries.append(entry)
    return [*entries, replace(metadata, value=own)] if own else entries


def _unpacked_part(metadata: Value) -> Value:
    if not isinstance(metadata, dict):
        return metadata
    return {key: value for key, value in metadata.items() if key not in {TOOLS_KEY, FIELDS_KEY}}


def _with_whole_value(entry: Entry, packed: Packed, warnings: list[Problem]) -> Entry:
    if fold(entry.key) == "name" and packed.name != packed.exported_as:
        return replace(entry, value=packed.name)
    if fold(entry.key) == "description" and packed.description is not None:
        if _text(entry) == short_description(packed.description, packed.exported_as):
            return replace(entry, value=packed.description)
        message = _(
            'The description has changed since the export, so the one in "%(fields_key)s" is ignored. Remove it.'
        ) % {"fields_key": FIELDS_KEY}
        warnings.append(Problem(entry.line, message))
    return entry


def _text(entry: Entry | None) -> str:
    return entry.value.strip() if entry and isinstance(entry.value, str) else ""


def _rows(source: Source, metadata: Entry) -> dict[str, range]:
    rows: dict[str, range] = {}
    key, indent = "", 0
    for row in metadata.rows[1:]:
        line = source.lines[row]
        if key and (not line.strip() or len(indent_of(line)) > indent):
            rows[key] = range(rows[key].start, row + 1)
        elif key := match[1] if (match := _PACKED_KEY.match(line)) else "":
            rows[key], indent = range(row, row + 1), len(indent_of(line))
    return rows


def _tools_in(value: object) -> tuple[str, ...]:
    if isinstance(value, str) and value.startswith("["):  # JSON, for names that spaces cannot separate.
        with suppress(ValueError):
            value = load_json(value)
    if isinstance(value, list):
        return distinct(item for item in value if isinstance(item, str))
    return distinct(split_tools(value)) if isinstance(value, str) else ()


def _fields_in(value: Value, line: int) -> dict[str, Value]:
    """Unreadable fields are an error, because the skill's restrictions may be among them."""
    try:
        fields = _from_json(load_json(value), line) if isinstance(value, str) else value
    except ValueError as error:
        cause = (
            error.problem.message
            if isinstance(error, SkillFileError)
            else _("It is not valid JSON: %(error)s.") % {"error": error}
        )
        raise SkillFileError(
            _('"%(fields_key)s" cannot be read. %(cause)s') % {"fields_key": FIELDS_KEY, "cause": cause}, line
        ) from None
    if not isinstance(fields, dict) or len(fields) > MAX_NODES:
        raise SkillFileError(
            _('"%(fields_key)s" must be a JSON object of at most %(limit)s fields. Correct it.')
            % {"fields_key": FIELDS_KEY, "limit": f"{MAX_NODES:,}"},
            line,
        )
    return dict(fields)


def _from_json(value: object, line: int) -> Value:
    if isinstance(value, dict):
        return {storable(key, line): _from_json(item, line) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_json(item, line) for item in value]
    if isinstance(value, str):
        return storable(value, line)
    return "" if value is None else json.dumps(value)


def _to_json(value: Value) -> object:
    if isinstance(value, dict):
        return {key: _to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    return {"true": True, "false": False}.get(value, value)
