"""Holds the API's replies against its OpenAPI document. The server does not, for those that are only `described`."""

import re
from functools import cache

import orjson
from django.urls import resolve
from jsonschema import Draft202012Validator

from skillhub.api.root import api


@cache
def api_document():
    return orjson.loads(orjson.dumps(api.get_openapi_schema(path_prefix="/api/v1/"), option=orjson.OPT_NON_STR_KEYS))


def route_of(address):
    """As the document writes it."""
    return re.sub(r"<\w+:(\w+)>", r"{\1}", f"/{resolve(address.partition('?')[0]).route}")


@cache
def _validator(verb, route, status):
    document = api_document()
    schema = document["paths"][route][verb.lower()]["responses"][str(status)]["content"]["application/json"]["schema"]
    assert "properties" not in schema, "Only a named schema is closed below."
    # A field that the document leaves out is a fault too.
    closed = {name: {"additionalProperties": False} | each for name, each in document["components"]["schemas"].items()}
    return Draft202012Validator(schema | {"components": {"schemas": closed}})


def departures(verb, route, status, body):
    """How a successful JSON reply differs from what the document says of it."""
    errors = _validator(verb, route, status).iter_errors(body)
    return [f"{verb} {route} {error.json_path}: {error.message}"[:500] for error in errors]
