"""Builds an HTTP tool's request from a call's arguments. Raises ValueError with the cause."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit, urlunsplit

import httpx
from django.utils.translation import gettext

from skillhub.engine.schema import Json
from skillhub.tools import address, styles
from skillhub.tools.layout import FORM, Layout, Slot, is_json

Values = list[tuple[Slot, Any]]


@dataclass(frozen=True)
class Request:
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    body: bytes | None


def build(method: str, template: str, schema: Json, secrets: address.Secrets, arguments: Json) -> Request:
    layout = Layout(method, template, schema)
    values = [(layout.slot(name), value) for name, value in arguments.items()]
    spelled = {(slot.place, slot.name) for name, slot in layout.slots.items() if name != slot.name}
    for name in arguments.keys() - layout.slots.keys():
        if (layout.slot(name).place, name) in spelled:  # It would get round the schema of the declared parameter.
            raise ValueError(gettext("%(name)s is not a parameter of this tool.") % {"name": name})
    url = _address(template, layout, arguments, secrets.query)
    content_type, body = _body(method, layout, values)
    headers = _headers(values) | ({} if body is None else {"content-type": content_type})
    return Request(url, headers | {name.lower(): value for name, value in secrets.headers.items()}, body)


def _address(template: str, layout: Layout, arguments: Json, keys: dict[str, str]) -> str:
    parts = urlsplit(template)

    def filled(text: str) -> str:
        return address.PLACEHOLDER.sub(
            lambda found: styles.piece(layout.slot(found[1]), arguments.get(found[1]), styles.escaped), text
        )

    for segment in parts.path.split("/"):
        # Encoding does not help here: servers read %2E%2E as the parent folder too.
        if (names := address.placeholders(segment)) and filled(segment) in ("", ".", ".."):
            raise ValueError(
                gettext('%(names)s cannot be empty, "." or "..", because it is part of the path.') % {"names": names[0]}
            )
    left_out = {f"{{{name}}}" for name in address.placeholders(template) if arguments.get(name) is None}
    query = [filled(pair) for pair in parts.query.split("&") if pair and pair.partition("=")[2] not in left_out]
    given = _pairs([(layout.slot(name), value) for name, value in arguments.items()], "query", styles.escaped)
    fixed = {name.lower() for name in (*dict(parse_qsl(parts.query, keep_blank_values=True)), *keys)}
    for name, _ in given:
        # Some servers ignore the case of a name, and some read role[] as role.
        if fixed & {name.lower(), name.lower().partition("[")[0]}:
            raise ValueError(gettext("%(name)s is fixed by the tool, and cannot be given.") % {"name": name})
    query += _joined([*given, *((name, styles.escaped(key)) for name, key in keys.items())])
    return urlunsplit(parts._replace(path=filled(parts.path), query="&".join(query)))


def _pairs(values: Values, place: str, escape: styles.Escape) -> list[tuple[str, str]]:
    return [pair for slot, value in values if slot.place == place for pair in styles.pairs(slot, value, escape)]


def _joined(pairs: list[tuple[str, str]]) -> list[str]:
    return [f"{styles.escaped(name)}={text}" for name, text in pairs]


def _headers(values: Values) -> dict[str, str]:
    headers = {}
    for slot, value in values:
        if slot.place == "header" and value is not None:
            headers[slot.name.lower()] = text = styles.piece(slot, value, str)
            if not re.fullmatch(r"[\t -~]*", text):
                raise ValueError(
                    gettext("%(name)s goes in a header, so it must be one line of plain ASCII.") % {"name": slot.name}
                )
    return headers


def _body(method: str, layout: Layout, values: Values) -> tuple[str, bytes | None]:
    """Its media type, and its bytes if there is one."""
    fields = [(slot, value) for slot, value in values if slot.place in ("json", "form")]
    if any(slot.place == "body" for slot in layout.slots.values()):
        if fields:
            raise ValueError(gettext("%(name)s is not a parameter of this tool.") % {"name": fields[0][0].name})
        return _whole_body(layout, next((value for slot, value in values if slot.place == "body"), None))
    if not fields and method in ("GET", "DELETE"):
        return "", None
    if layout.is_form:
        return _form(layout.content_type, fields)
    return _whole_body(layout, {slot.name: value for slot, value in fields} if is_json(layout.content_type) else None)


def _whole_body(layout: Layout, value: Any) -> tuple[str, bytes | None]:
    if value is None:
        return "", None
    if layout.is_form and isinstance(value, dict):
        return _form(layout.content_type, [(Slot("form", name), item) for name, item in value.items()])
    if is_json(layout.content_type):
        return layout.content_type, json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
    return layout.content_type, styles.as_text(value).encode()


def _form(content_type: str, fields: Values) -> tuple[str, bytes | None]:
    if content_type == FORM:
        return FORM, "&".join(_joined(_pairs(fields, "form", styles.escaped))).encode()
    parts = [(name, (None, text.encode())) for name, text in _pairs(fields, "form", str)]
    encoded = httpx.Request("POST", "/", files=parts)
    return encoded.headers.get("content-type", ""), encoded.read() or None
