"""Models often give the right value in the wrong type. The card shows the value that results, and that is what runs."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from skillhub.core.text import load_json
from skillhub.engine.schema import Json

_TYPES = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


def coerced(schema: Json, arguments: Json) -> Json:
    """Changes only an argument that could not be used as it is, and only if it can mean one thing."""
    properties, required, result = schema.get("properties", {}), schema.get("required", ()), {}
    for name, value in arguments.items():
        rules = properties.get(name)
        if not isinstance(rules, dict) or _fits(value, rules):
            result[name] = value
        elif name in required or value not in (None, ""):
            result[name] = next((each for each in _readings(value, rules) if _fits(each, rules)), value)
    return result


def _branches(rules: Json) -> list[Json]:
    return [each for each in rules.get("anyOf", [rules]) if isinstance(each, dict)]


def _fits(value: Any, rules: Json) -> bool:
    def fits(branch: Json) -> bool:
        kinds = [kind] if isinstance(kind := branch.get("type", list(_TYPES)), str) else kind
        return any(type(value) in _TYPES[kind] for kind in kinds) and value in branch.get("enum", [value])

    return any(map(fits, _branches(rules)))


def _readings(value: Any, rules: Json) -> Iterator[Any]:
    if type(value) is int:
        yield str(value)
    if isinstance(value, str):
        options = [option for branch in _branches(rules) for option in branch.get("enum", ())]
        if len(alike := [each for each in options if str(each).casefold() == value.strip().casefold()]) == 1:
            yield alike[0]
        with suppress(ValueError):
            yield load_json(value)
        if not set(value) & set(",;\n["):  # With a separator, it could be one item or several.
            yield [value]
