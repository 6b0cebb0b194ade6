"""Rewrite a tool's JSON Schema into the plain form that every server reads."""

import json
from typing import Any
from urllib.parse import unquote

from .messages import Json
from .values import as_dict, as_list, as_text

# References that fan out can double the size at each level.
MAX_NODES = 5000
_MAX_DEPTH = 40
_DROPPED = ("$ref", "$defs", "definitions", "$schema")
_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_COMBINERS = ("allOf", "anyOf", "oneOf")
_DATA = ("const", "default", "enum", "examples")
_LIMITS = (
    *("format", "pattern", "default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)


def plain_schema(schema: Json, *, describe_limits: bool = False) -> Json:
    """Inline each `$ref`. `describe_limits` is for Ollama, which drops formats, defaults and bounds."""
    budget = MAX_NODES

    def walk(node: Any, open_refs: tuple[str, ...], depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if depth > _MAX_DEPTH:
            return {} if isinstance(node, dict | list) else node
        if isinstance(node, list):
            return [walk(item, open_refs, depth + 1) for item in node]
        if not isinstance(node, dict):
            return node
        plain: Json = {}
        if ref := as_text(node.get("$ref")):
            target = _resolve(schema, ref)
            if ref in open_refs or budget < 0:
                plain = {"type": target["type"]} if "type" in target else {}
            else:
                plain = walk(target, (*open_refs, ref), depth + 1)
        for key, value in node.items():
            if key in _SCHEMA_MAPS:
                plain[key] = {name: walk(item, open_refs, depth + 1) for name, item in as_dict(value).items()}
            elif key not in _DROPPED:
                plain[key] = value if key in _DATA else walk(value, open_refs, depth + 1)
        return _with_limits_described(plain) if describe_limits else plain

    plain: Json = walk(schema, ("#",), 0)
    return {"type": "object", "properties": {}} | _flattened(plain)


def _flattened(schema: Json) -> Json:
    """OpenAI and Anthropic refuse alternatives at the top. A call is still checked against the tool's own schema."""
    flat = {key: value for key, value in schema.items() if key not in _COMBINERS}
    for combiner in _COMBINERS:
        for branch in (_flattened(as_dict(each)) for each in as_list(schema.get(combiner))):
            flat["properties"] = as_dict(branch.get("properties")) | as_dict(flat.get("properties"))
            if combiner == "allOf":
                required = [*as_list(flat.get("required")), *as_list(branch.get("required"))]
                flat["required"] = list(dict.fromkeys(map(as_text, required)))
    return flat


def _resolve(root: Json, ref: str) -> Json:
    if ref != "#" and not ref.startswith("#/"):
        return {}
    node: Any = root
    for step in ref.split("/")[1:]:
        children = {str(at): item for at, item in enumerate(node)} if isinstance(node, list) else as_dict(node)
        node = children.get(unquote(step).replace("~1", "/").replace("~0", "~"))
    return as_dict(node)


def _with_limits_described(node: Json) -> Json:
    limits = ", ".join(f"{key}: {json.dumps(node[key])}" for key in _LIMITS if node.get(key) is not None)
    description = as_text(node.get("description"))
    return node if limits in description else node | {"description": f"{description} ({limits})".lstrip()}
