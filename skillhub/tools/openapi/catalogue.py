"""What an OpenAPI document offers: each of its operations, as a tool or with the reason why it cannot be one."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

from django.utils.translation import gettext as _

from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list, as_text
from skillhub.tools import address
from skillhub.tools.layout import Layout
from skillhub.tools.models import METHODS
from skillhub.tools.openapi import security, servers, swagger
from skillhub.tools.openapi.document import Document, Unsupported, shortened
from skillhub.tools.openapi.inputs import inputs_of
from skillhub.tools.openapi.security import Scheme

MAX_OPERATIONS, MAX_PATH = 4000, 1000
MAX_CHARACTERS = 20_000_000
_ALL_METHODS = (*METHODS, "HEAD", "OPTIONS", "TRACE", "QUERY")


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    name: str = ""
    summary: str = ""
    description: str = ""
    tags: str = ""
    deprecated: bool = False
    server: str = ""  # If it has one of its own.
    parameters: Json = field(default_factory=dict)
    ways_in: list[list[str]] = field(default_factory=list)  # Ids of schemes.
    notes: list[str] = field(default_factory=list)
    problem: str = ""


@dataclass(frozen=True)
class Catalogue:
    title: str
    servers: list[str]
    schemes: list[Scheme]
    operations: list[Operation]

    def to_json(self) -> str:
        text = json.dumps(vars(self), default=vars)
        if len(text) > MAX_CHARACTERS:
            raise ValueError(_("The document is too complex: its operations' schemas are too large together."))
        return text

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        schemes = [Scheme(**each) for each in saved["schemes"]]
        return cls(saved["title"], saved["servers"], schemes, [Operation(**each) for each in saved["operations"]])


def catalogue_of(document: Document) -> Catalogue:
    """Raises ValueError with the cause."""
    paths = {path: node for path, node in as_dict(document.root.get("paths")).items() if not path.startswith("x-")}
    counts = (max(1, sum(method.lower() in as_dict(node) for method in _ALL_METHODS)) for node in paths.values())
    if (count := sum(counts)) > MAX_OPERATIONS:
        raise ValueError(
            _("The document has %(count)s operations; the limit is %(limit)s. Use a part of it.")
            % {"count": f"{count:,}", "limit": f"{MAX_OPERATIONS:,}"}
        )
    schemes = security.schemes_of(document)
    operations = [each for path, node in paths.items() for each in _operations_at(document, path, node, schemes)]
    if not operations:
        hooks = _(" Its webhooks are calls that the service makes to you.") if document.root.get("webhooks") else ""
        raise ValueError(_('The document has no operations under "paths".%(hooks)s') % {"hooks": hooks})
    if not any(each.ways_in for each in operations):  # Many a document defines its key and never says where it applies.
        any_key = [*([scheme.id] for scheme in schemes.values()), []]
        operations = [replace(each, ways_in=any_key) for each in operations]
    used = {scheme_id for each in operations for way in each.ways_in for scheme_id in way}
    title = shortened(as_dict(document.root.get("info")).get("title"), 200) or _("Untitled API")
    return Catalogue(
        title, servers.of_document(document), [each for each in schemes.values() if each.id in used], operations
    )


def _operations_at(document: Document, path: str, node: Any, schemes: dict[str, Scheme]) -> Iterator[Operation]:
    try:
        item = document.resolved(node)
    except Unsupported as problem:
        yield Operation("", shortened(path, MAX_PATH), problem=str(problem))
        return
    for method in _ALL_METHODS:
        if isinstance(source := item.get(method.lower()), dict):
            document.spend(10)
            described = _described(method, shortened(path, MAX_PATH), source)
            try:
                yield _as_tool(document, described, item, source, schemes)
            except Unsupported as problem:
                yield replace(described, problem=str(problem))


def _described(method: str, path: str, source: Json) -> Operation:
    summary, details = shortened(source.get("summary"), 200), shortened(source.get("description"), 800)
    description = (
        details if details.startswith(summary) else f"{summary.rstrip('.')}. {details}" if details else summary
    )
    return Operation(
        method,
        path,
        name=_words(source.get("operationId")) or _words(f"{method} {path}"),
        summary=summary or shortened(details, 200),
        description=description or f"{method} {path}",
        tags=shortened(" ".join(shortened(tag, 100) for tag in as_list(source.get("tags"))[:10]), 200),
        deprecated=source.get("deprecated") is True,
    )


def _words(text: Any) -> str:
    parted = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", as_text(text)[:MAX_PATH])
    return "_".join(re.findall("[a-z0-9]+", parted.lower()))


def _as_tool(
    document: Document, operation: Operation, item: Json, source: Json, schemes: dict[str, Scheme]
) -> Operation:
    if operation.method not in METHODS:
        raise Unsupported(_("Tools cannot use the method %(method)s.") % {"method": operation.method})
    # Anything else would run on from the server's name, and could change it.
    if not operation.path.startswith("/") or operation.path.endswith("…"):
        raise Unsupported(_("Its path is too long, or does not start with /."))
    parameters, body = _parameters(document, item, source), document.resolved(source.get("requestBody"))
    if document.is_swagger:
        parameters, body = swagger.upgraded(parameters, source.get("consumes", document.root.get("consumes")))
    if operation.method == "GET" and body.get("required") is True:
        raise Unsupported(_("It needs a body, but a GET request has none."))
    ways_in = security.ways_in(source.get("security", document.root.get("security")), schemes)
    # Documents tell apart operations at one address by a #fragment, or spell out a fixed query.
    path = operation.path.partition("#")[0]
    fixed = {("query", name.lower()) for name in re.findall(r"[?&]([^=&]+)", path)}
    keys = fixed | {scheme.position for way in ways_in for scheme in way}
    inputs = inputs_of(document, path, parameters, {} if operation.method == "GET" else body, keys)
    try:
        address.origin_of(f"https://server{inputs.path}")
        Layout(operation.method, inputs.path, inputs.schema)
    except ValueError as error:
        raise Unsupported(shortened(_("It cannot be written as a tool: %(error)s") % {"error": error}, 300)) from None
    return replace(
        operation,
        path=inputs.path,
        server=_own_server(document, item, source),
        parameters=inputs.schema,
        ways_in=[[scheme.id for scheme in way] for way in ways_in],
        notes=inputs.notes[-5:],
    )


def _own_server(document: Document, item: Json, source: Json) -> str:
    own = servers.listed(document, source) or servers.listed(document, item)
    if not own or own[0] == servers.of_document(document)[0]:
        return ""
    if "{" in own[0]:
        raise Unsupported(_("Its own server, %(own)s, has a variable with no value.") % {"own": own[0]})
    return own[0]


def _parameters(document: Document, item: Json, source: Json) -> list[Json]:
    """The operation's own take the place of its path's."""
    nodes = [*as_list(item.get("parameters")), *as_list(source.get("parameters"))]
    document.spend(len(nodes))
    # Generators leave nameless parameters behind. One that is optional can be done without.
    found = [each for each in map(document.resolved, nodes) if each.get("name") or each.get("required")]
    if not all(0 < len(as_text(each.get(key))) <= MAX_PATH for each in found for key in ("name", "in")):
        raise Unsupported(_('One of its parameters has no usable "name" or "in".'))
    return list({(each["in"], each["name"]): each for each in found}.values())
