"""A remote tool's definition: its `description`, its `parameters` and what the server `claims` about it."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import F

from skillhub.core.text import storable
from skillhub.engine.schema import Json, checked_schema
from skillhub.skillformat import tool_key
from skillhub.tools.mcp.models import SWITCHES

MAX_DESCRIPTION, MAX_NAME = 20_000, 64


def digest_of(definition: Json) -> str:
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()


def as_seen(definition: Json) -> dict[str, Any]:
    """The columns for a definition that the user has yet to accept. Checking a schema takes milliseconds."""
    columns = {"seen": {}, "seen_digest": digest_of(definition), "problem": ""}
    if len(definition["description"]) > MAX_DESCRIPTION:
        return columns | {"problem": f"Its description is longer than {MAX_DESCRIPTION:,} characters."}
    if not isinstance(definition["parameters"], dict):
        return columns | {"problem": "Its parameters are not a JSON Schema."}
    try:
        return columns | {"seen": definition | {"parameters": checked_schema(definition["parameters"])}}
    except ValueError as error:
        return columns | {"problem": storable(f"Its parameters are not a usable JSON Schema: {error}.")}


def trust_withdrawn() -> dict[str, Any]:
    """The new version voids the calls that wait, and each "Always allow"."""
    return dict.fromkeys(SWITCHES, True) | {"version": F("version") + 1}


def as_text(definition: Json) -> str:
    """The whole of it, to read and to compare."""
    if not definition:
        return ""
    description = definition["description"].replace("\r", "␍")  # Or the comparison would take it for a line end.
    rules = dict(definition["parameters"])
    sections = {"Parameters": rules.pop("properties"), "Schema": rules, "The server claims": definition["claims"]}
    lines = [f"Description: {description}"]
    for title, members in sections.items():
        lines += [f"{title}:"] if members else []
        lines += [f"  {_json(name)}: {_json(members[name])}" for name in sorted(members)]
    return "\n".join(lines)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def local_names(server_name: str, remote_names: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """Names that models accept, with keys that are not taken. A name that needs no change has the first claim."""
    prefix, keys, names = _plain(server_name).lower() or "mcp", set(taken), {}
    for remote in sorted(remote_names, key=lambda name: (_plain(name) != name, name != tool_key(name))):
        plain = _plain(remote) or "tool"
        whole = plain if tool_key(plain).startswith(f"{tool_key(prefix)}_") else f"{prefix[:24]}_{plain}"
        name, number = whole[:MAX_NAME], 1
        while tool_key(name) in keys:
            number += 1
            name = f"{whole[: MAX_NAME - 5]}_{number}"
        keys.add(tool_key(name))
        names[remote] = name
    return names


def _plain(name: str) -> str:
    letters = (char for char in unicodedata.normalize("NFKD", name[:200]) if not unicodedata.combining(char))
    return re.sub(r"[^A-Za-z0-9_-]+", "_", "".join(letters)).strip("_")
