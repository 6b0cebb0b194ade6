"""A skill file that keeps every Agent Skills rule, pre-approves no tool, and loses nothing."""

import re

from ..reading.frontmatter import Frontmatter
from ..reading.keys import KNOWN_KEYS, MAX_COMPATIBILITY_LENGTH, fold
from ..reading.packed import Packed, short_description
from ..reading.yamltext import Value
from ..skill import SkillFile
from ..values import lines_of
from .writer import in_quotes, scalar

_METADATA_KEY = re.compile(r"\w[\w. -]{0,99}")


def other_fields(skill: SkillFile, frontmatter: Frontmatter | None) -> dict[str, Value]:
    """Every field that counts, in order, but the name, the description and the tools."""
    fields: dict[str, Value] = {}
    for entry in frontmatter.entries if frontmatter else ():
        key = KNOWN_KEYS.get(fold(entry.key), entry.key)
        if frontmatter and frontmatter.known.get(key, entry) is entry:
            fields[key] = entry.value
        if entry.joined:
            joined_key, _, value = entry.joined.partition(": ")
            fields.setdefault(joined_key, value)
    # YAML takes "[file]" for a list; what counts is the text that was read.
    for key, text in (("argument-hint", skill.argument_hint), ("when_to_use", skill.when_to_use)):
        if key in fields:
            fields[key] = text
    fields = {key: value for key, value in fields.items() if key not in {"name", "description", "allowed-tools"}}
    return fields | {"allowed-tools": []} if skill.wants_no_tools else fields  # An empty list says more than none.


def strict_text(skill: SkillFile, fields: dict[str, Value], folder: str) -> str:
    fields = dict(fields)
    short = short_description(skill.description, folder)
    lines = ["---", f"name: {scalar(folder)}", f"description: {in_quotes(short)}"]
    for key in ("license", "compatibility"):
        value = fields.get(key)
        if value and isinstance(value, str) and (key == "license" or len(value) <= MAX_COMPATIBILITY_LENGTH):
            lines.append(f"{key}: {in_quotes(value)}")
            del fields[key]
    metadata = _take_plain_metadata(fields)
    whole = None if short == skill.description else skill.description
    metadata |= Packed(folder, skill.name or folder, whole, skill.tools, fields).metadata()
    if metadata:
        lines += ["metadata:", *(f"  {scalar(key)}: {in_quotes(value)}" for key, value in metadata.items())]
    body = ["", *lines_of(skill.instructions)] if skill.instructions else []
    return "\n".join([*lines, "---", *body, ""])


def _take_plain_metadata(fields: dict[str, Value]) -> dict[str, str]:
    """Agent Skills allows only text under `metadata`. The rest stays in `fields`, to be packed."""
    metadata = fields.pop("metadata", None)
    plain: dict[str, str] = {}
    if isinstance(metadata, dict):
        plain = {key: text for key, text in metadata.items() if isinstance(text, str) and _is_plain_key(key)}
        metadata = {key: value for key, value in metadata.items() if key not in plain}
    if metadata:
        fields["metadata"] = metadata
    return plain


def _is_plain_key(key: str) -> bool:
    return bool(_METADATA_KEY.fullmatch(key)) and fold(key) != fold("allowed-tools")
