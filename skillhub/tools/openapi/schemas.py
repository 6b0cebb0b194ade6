"""An OpenAPI schema as a JSON Schema that stands alone and is small enough for a prompt.

What cannot be carried over is dropped, so the result may accept more than the original. The service checks the rest.
"""

import math
import re
from typing import Any

from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list
from skillhub.tools.openapi.document import Document, shortened

MAX_NODES, MAX_CHOICES, MAX_DESCRIPTION = 600, 300, 300
_MAX_COMBINED = 8  # allOf inside anyOf inside allOf, and so on.
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")


class TooLarge(Exception):
    pass


class Converter:
    """For one operation. Below `depth` levels, and where a schema holds itself, only a value's type is kept."""

    def __init__(self, document: Document, depth: int) -> None:
        self._document, self._depth, self._nodes = document, depth, 0

    def convert(self, node: Any, level: int = 0, inside: tuple[str, ...] = (), combined: int = 0) -> Json:
        self._nodes += 1
        self._document.spend(1)
        if self._nodes > MAX_NODES:
            raise TooLarge
        schema, reference = self._document.resolved(node), as_dict(node).get("$ref")
        rules = _own_rules(schema)
        self._document.spend((len(rules.get("enum", ())) + len(as_list(schema.get("required")))) // 10)
        if reference not in inside and combined < _MAX_COMBINED:
            inside += (reference,) if isinstance(reference, str) else ()
            rules |= self._contents(schema, level + 1, inside, combined) if level < self._depth else {}
            for part in as_list(schema.get("allOf")):
                rules = _merged(rules, self.convert(part, level, inside, combined + 1))
            # Not oneOf: branches that were loosened may overlap, and a right value would fail for matching two.
            if branches := as_list(schema.get("oneOf")) or as_list(schema.get("anyOf")):
                options = [self.convert(each, level, inside, combined + 1) for each in branches]
                rules = _merged(rules, options[0] if len(options) == 1 else {"anyOf": options})
        if not (level or combined) and "type" not in rules and "properties" in rules:
            rules["type"] = "object"
        rules = rules if combined else _without_read_only(rules)
        return _or_null(rules) if schema.get("nullable") is True or schema.get("x-nullable") is True else rules

    def _contents(self, schema: Json, level: int, inside: tuple[str, ...], combined: int) -> Json:
        rules: Json = {}
        if properties := as_dict(schema.get("properties")):
            rules["properties"] = {name: self.convert(each, level, inside) for name, each in properties.items()}
        if required := [name for name in as_list(schema.get("required"))[:MAX_NODES] if isinstance(name, str)]:
            rules["required"] = list(dict.fromkeys(required))
        if isinstance(schema.get("items"), dict) and "prefixItems" not in schema:
            rules["items"] = self.convert(schema["items"], level, inside)
        if (others := schema.get("additionalProperties")) is True or others == {}:
            rules["additionalProperties"] = True
        # Among merged parts, one part's rule for other properties would wrongly bind the rest's.
        elif isinstance(others, dict) and not combined and "allOf" not in schema:
            rules["additionalProperties"] = self.convert(others, level, inside)
        return rules


def _own_rules(schema: Json) -> Json:
    rules: Json = {}
    declared = as_list(schema.get("type"))[: len(_TYPES)] or [schema.get("type")]
    if types := [kind for kind in _TYPES if kind in declared]:
        rules["type"] = types[0] if len(types) == 1 else types
    if "array" in types:
        rules["items"] = {}  # OpenAI refuses an array without it.
    if description := shortened(schema.get("description"), MAX_DESCRIPTION):
        rules["description"] = description
    if shape := "binary" if "file" in declared else shortened(schema.get("format"), 40):
        rules["format"] = shape
    choices = [schema["const"]] if "const" in schema else as_list(schema.get("enum"))
    if 0 < len(choices) <= MAX_CHOICES and all(map(_is_simple, choices)) and "array" not in types:
        rules["enum"] = [_as_type(choice, types) for choice in choices]
    if _is_simple(default := schema.get("default")) and default is not None:
        rules["default"] = _as_type(default, types)
    if schema.get("readOnly") is True:
        rules["readOnly"] = True
    rules |= {key: schema[key] for key in _COUNTS if type(schema.get(key)) is int and schema[key] >= 0}
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if _is_number(schema.get(exclusive)):
            rules[exclusive] = schema[exclusive]
        if _is_number(schema.get(bound)):
            rules[exclusive if schema.get(exclusive) is True else bound] = schema[bound]  # A flag, before 3.1.
    return rules


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_simple(value: Any) -> bool:
    return value is None or type(value) is bool or _is_number(value) or (isinstance(value, str) and len(value) < 200)


def _as_type(value: Any, types: list[str]) -> Any:
    """Authors write `enum: [1, 2]` under `type: string`, and the reverse. Taken at its word, nothing would fit."""
    kinds = set(types) - {"null"}
    if kinds == {"string"} and isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, str) and kinds and kinds <= {"integer", "number"} and re.fullmatch(r"-?\d+(\.\d+)?", value):
        return float(value) if "." in value else int(value)
    return {"true": True, "false": False}.get(value, value) if kinds == {"boolean"} else value


def _merged(first: Json, second: Json) -> Json:
    """As allOf. Where the two disagree, the first holds."""
    rules = second | first
    if "required" in first and "required" in second:
        rules["required"] = list(dict.fromkeys([*first["required"], *second["required"]]))
    if "items" in first and "items" in second:
        rules["items"] = _merged(first["items"], second["items"])
    if "properties" in first and "properties" in second:
        rules["properties"] = first["properties"] | {
            name: _merged(first["properties"].get(name, {}), each) for name, each in second["properties"].items()
        }
    return rules


def _without_read_only(rules: Json) -> Json:
    """The service fills those in, even where the schema calls them required."""
    theirs = {name for name, each in rules.get("properties", {}).items() if each.get("readOnly")}
    if theirs:
        rules["properties"] = {name: each for name, each in rules["properties"].items() if name not in theirs}
        rules["required"] = [name for name in rules.get("required", []) if name not in theirs]
    if "anyOf" in rules:
        rules["anyOf"] = [_without_read_only(each) for each in rules["anyOf"]]
    return rules


def _or_null(rules: Json) -> Json:
    if "type" in rules:
        rules["type"] = list(dict.fromkeys([*(as_list(rules["type"]) or [rules["type"]]), "null"]))
    if "enum" in rules and None not in rules["enum"]:
        rules["enum"] = [*rules["enum"], None]
    if "anyOf" in rules:
        rules["anyOf"] = [*rules["anyOf"], {"type": "null"}]
    return rules
