"""A tool's parameters as the rows of a form, and back as JSON Schema."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext_lazy

from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict

TYPES = {
    "string": gettext_lazy("Text"),
    "number": gettext_lazy("Number"),
    "integer": gettext_lazy("Whole number"),
    "boolean": gettext_lazy("Yes or no"),
}
HTTP_TYPES = TYPES | {"array": gettext_lazy("List of texts")}
PLACES = {
    "": gettext_lazy("Automatic"),
    "path": gettext_lazy("Address"),
    "query": gettext_lazy("Query"),
    "header": gettext_lazy("Header"),
    "json": gettext_lazy("JSON body"),
    "form": gettext_lazy("Form body"),
}
NAME = re.compile(r"[\w.\[\]$-]{1,64}")


class Row(NamedTuple):
    """One simple parameter. Anything richer is written as JSON Schema."""

    name: str = ""
    type: str = "string"
    need: str = "required"
    description: str = ""


class PlacedRow(NamedTuple):
    """A Row that may be a list, and may say where in a request it goes."""

    name: str = ""
    type: str = "string"
    need: str = "required"
    description: str = ""
    place: str = ""


def _rules(row: PlacedRow) -> Json:
    given = {"type": row.type, "description": row.description, "x-in": row.place}
    rules: Json = {keyword: value for keyword, value in given.items() if value}
    if row.type != "array":
        return rules
    # With no style, a list in a header or the address would be spelled as JSON.
    return rules | {"items": {"type": "string"}} | ({"x-style": "simple"} if row.place in ("path", "header") else {})


def schema_of(rows: Sequence[Row | PlacedRow]) -> Json:
    properties = {row.name: _rules(PlacedRow(*row)) for row in rows}
    required = [row.name for row in rows if row.need == "required"]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def placed_rows_of(schema: Json) -> list[PlacedRow] | None:
    """None if rows would lose part of the schema."""
    rows = []
    for name, rules in schema["properties"].items():
        need, each = "required" if name in schema.get("required", []) else "optional", as_dict(rules)
        row = PlacedRow(name, each.get("type", ""), need, each.get("description", ""), each.get("x-in", ""))
        fits_its_fields = row.type in list(HTTP_TYPES) and row.place in list(PLACES) and "\n" not in row.description
        if not (fits_its_fields and NAME.fullmatch(name)):
            return None
        rows.append(row)
    return rows if schema_of(rows) == {"required": []} | schema else None
