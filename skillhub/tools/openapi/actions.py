from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import urljoin

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.audit.models import Event
from skillhub.core import guarded
from skillhub.core.database import release_connection
from skillhub.core.errors import blamed_on, text_of
from skillhub.tools import actions as tools
from skillhub.tools import address
from skillhub.tools.layout import Layout
from skillhub.tools.models import ApiDocument, CustomTool
from skillhub.tools.openapi import naming, parsing
from skillhub.tools.openapi.catalogue import Catalogue, Operation, catalogue_of
from skillhub.tools.openapi.document import Document

MAX_DOCUMENTS = 5  # Kept for each user.


@dataclass(frozen=True)
class Choice:
    numbers: Collection[int]
    server: str
    keys: Mapping[str, str] = field(repr=False)  # For each scheme that has a key, its line among a tool's secrets.
    headers: str = field(repr=False)


@dataclass(frozen=True)
class Imported:
    count: int
    without_key: int


def download(url: str) -> tuple[bytes, str]:
    """The document, and the address that it came from in the end."""
    release_connection()
    try:
        response = guarded.request("GET", url, internal_hosts=settings.INTERNAL_HOSTS, max_bytes=parsing.MAX_BYTES)
    except guarded.RequestFailed as error:
        raise ValidationError(str(error)) from None
    if response.status != HTTPStatus.OK:
        advice = _("If the document needs a sign-in, download it and choose the file.")
        raise ValidationError(
            _("%(origin)s answered HTTP %(status)s. %(advice)s")
            % {"origin": guarded.origin(response.url), "status": response.status, "advice": advice}
        )
    if response.truncated:
        raise ValidationError(parsing.too_large())
    return response.body, response.url


def read_document(data: bytes, source: str = "", prefix: str = "", *, actor: User) -> ApiDocument:
    with blamed_on():
        catalogue = catalogue_of(Document(parsing.parse(data), source))
        text = catalogue.to_json()
    document = ApiDocument.objects.create(owner=actor, title=catalogue.title, prefix=prefix, catalogue=text)
    oldest = list(ApiDocument.objects.filter(owner=actor).values_list("pk", flat=True)[MAX_DOCUMENTS:])
    ApiDocument.objects.filter(pk__in=oldest).delete()
    return document


def import_operations(document: ApiDocument, catalogue: Catalogue, choice: Choice) -> Imported:
    """All or none."""
    rows, without_key = [], 0
    for entry in naming.entries(catalogue.operations, document.prefix, document.owner):
        if entry.number in choice.numbers:
            try:
                definition, has_key = _definition(entry.name, entry.operation, choice)
                rows.append(tools.unsaved_tool(definition, actor=document.owner))
            except (ValidationError, ValueError) as error:
                cause = text_of(error)
                raise ValidationError(
                    _("Nothing was imported, because of %(name)s. %(cause)s") % {"name": entry.name, "cause": cause}
                ) from None
            without_key += not has_key
    with transaction.atomic():
        tools.create_tools(rows, actor=document.owner)
        ApiDocument.objects.filter(pk=document.pk).update(last_imported=[row.pk for row in rows])
    return Imported(len(rows), without_key)


@transaction.atomic
def undo_import(document: ApiDocument) -> int:
    imported = CustomTool.objects.filter(owner=document.owner, pk__in=document.last_imported, deleted_at=None)
    names = imported.values_list("name", flat=True)
    Event.objects.bulk_create(log.event(document.owner, "tool.deleted", name) for name in names)
    return imported.update(deleted_at=timezone.now())


def _definition(name: str, operation: Operation, choice: Choice) -> tuple[tools.Definition, bool]:
    """And whether it has the keys that it needs."""
    url = urljoin(f"{choice.server}/", operation.server).rstrip("/") + operation.path
    # The user gave the keys for one server. The document cannot send them to another.
    is_theirs = address.origin_of(url) == guarded.origin(choice.server)
    keys = choice.keys if is_theirs else {}
    way = next((way for way in operation.ways_in or [[]] if all(each in keys for each in way)), None)
    headers = _joined([*(keys[each] for each in way or ()), *(choice.headers.splitlines() if is_theirs else ())])
    taken = Layout(operation.method, url, operation.parameters).taken_by(address.read_secrets(headers))
    parameters = operation.parameters | {
        "properties": {key: rules for key, rules in operation.parameters["properties"].items() if key not in taken},
        "required": [key for key in operation.parameters["required"] if key not in taken],
    }
    has_key = way is not None or (is_theirs and bool(choice.headers))
    return tools.Definition(name, url, operation.description, operation.method, parameters, headers), has_key


def _joined(lines: list[str]) -> str:
    """A request has only one Cookie header."""
    cookies = "; ".join(line.removeprefix("Cookie: ") for line in lines if line.startswith("Cookie: "))
    others = [line for line in lines if not line.startswith("Cookie: ")]
    return "\n".join([*others, *([f"Cookie: {cookies}"] if cookies else [])])
