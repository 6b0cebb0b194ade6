"""Checks arguments against a tool's JSON Schema, which any user may have written."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from skillhub.core.text import load_json
from skillhub.core.words import gettext

Json = dict[str, Any]
MAX_SCHEMA_CHARACTERS, MAX_ARGUMENT_CHARACTERS, CHECK_SECONDS = 50_000, 200_000, 1.0
_ANNOTATION = regex.compile(r"\$|x-|(?:title|description|default|examples|definitions|then|else)$")
# Patterns in keys run on an engine that cannot be interrupted; the others point outside the schema.
_UNSUPPORTED = ("patternProperties", "$dynamicRef", "$id", "$schema")


def checked_schema(schema: Json) -> Json:
    """The schema as it is stored and sent to models. Raises ValueError with the cause."""
    strays = [key for key in schema if key not in Draft202012Validator.VALIDATORS and not _ANNOTATION.match(key)]
    if strays and "properties" not in schema:
        raise ValueError(
            gettext('put %(strays)s under "properties", as in {"properties": {"city": {"type": "string"}}}')
            % {"strays": strays[0]}
        )
    schema = {"type": "object", "properties": {}} | {
        key: schema[key] for key in schema if key not in ("$schema", "$id")
    }
    if len(text := json.dumps(schema)) > MAX_SCHEMA_CHARACTERS:
        raise ValueError(gettext("it is longer than %(limit)s characters") % {"limit": f"{MAX_SCHEMA_CHARACTERS:,}"})
    load_json(text)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(_described(error)) from None
    if schema["type"] != "object":
        raise ValueError(gettext('its type must be "object"'))
    root = DRAFT202012.create_resource(schema)
    resolver, parts = Registry().resolver_with_root(root), [root]
    for part in parts:
        parts.extend(part.subresources())
        contents = part.contents if isinstance(part.contents, dict) else {}
        if unsupported := [key for key in _UNSUPPORTED if key in contents]:
            raise ValueError(gettext("%(unsupported)s is not supported") % {"unsupported": unsupported[0]})
        try:
            resolver.lookup(contents.get("$ref", "#"))
        except (Unresolvable, ValueError):
            raise ValueError(
                gettext("the $ref %(ref)s does not point inside this schema") % {"ref": contents["$ref"]}
            ) from None
    return schema


def read_arguments(text: str) -> Json:
    if len(text) > MAX_ARGUMENT_CHARACTERS:
        raise ValueError(f"they are longer than {MAX_ARGUMENT_CHARACTERS:,} characters")
    arguments = load_json(text)
    if not isinstance(arguments, dict):
        raise ValueError("they must be a JSON object")
    return arguments


def check_arguments(schema: Json, arguments: Json) -> None:
    """Raises ValueError, naming the argument."""
    deadline = time.thread_time() + CHECK_SECONDS  # A busy machine does not make a schema complex.

    def timed(check: Callable[..., Any]) -> Callable[..., Any]:
        def keyword(*args: Any) -> Any:
            if time.thread_time() > deadline:
                raise TimeoutError
            return check(*args)

        return keyword

    keywords = {**Draft202012Validator.VALIDATORS, "pattern": _pattern, "uniqueItems": _unique_items}
    keywords = {name: timed(check) for name, check in keywords.items()}
    validator = validators.extend(Draft202012Validator, keywords)  # type: ignore[no-untyped-call]
    try:
        error = best_match(validator(schema, registry=Registry()).iter_errors(arguments))
    except (TimeoutError, RecursionError):
        raise ValueError("the tool's schema is too complex to check them") from None
    if error:
        raise ValueError(_described(error))


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not regex.search(pattern, value, timeout=CHECK_SECONDS, concurrent=True):
        yield ValidationError(
            gettext("%(value)s does not match %(pattern)s") % {"value": repr(value), "pattern": repr(pattern)}
        )


def _unique_items(_: Any, wanted: bool, value: Any, __: Any) -> Iterator[ValidationError]:
    """The stock check is quadratic on objects."""
    if wanted and isinstance(value, list) and len({json.dumps(item, sort_keys=True) for item in value}) < len(value):
        yield ValidationError(gettext("its items must all differ"))


def _described(error: ValidationError | SchemaError) -> str:
    place = ".".join(map(str, error.absolute_path))
    message = error.message if len(error.message) < 300 else f"{error.message[:150]} … {error.message[-150:]}"
    return f"{place}: {message}" if place else message
