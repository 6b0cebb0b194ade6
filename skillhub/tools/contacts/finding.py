"""Searching, and what all the contact tools share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_noop
from pydantic import BeforeValidator, Field

from skillhub.accounts.models import User
from skillhub.connectors.dav.models import Purpose
from skillhub.core.errors import Conflict
from skillhub.engine.schema import Json
from skillhub.personal.contacts import details, search
from skillhub.personal.contacts.access import book_of
from skillhub.personal.contacts.books import Book
from skillhub.personal.contacts.models import Contact
from skillhub.personal.contacts.search import Contacts
from skillhub.personal.models import Kind
from skillhub.tools.argument_types import Line
from skillhub.tools.base import Plan, ToolContext, ToolError
from skillhub.tools.connected import A, Arguments, Service, ServiceTool, lines_that_fit, one_line
from skillhub.tools.own_store import OwnStore

MAX_LISTED = 20
SERVICE = OwnStore(Kind.CONTACTS, Purpose.CONTACTS).service(Service, prefix="contacts", title="Contacts", origin="")
# Models write digits without quotes.
Digits = Annotated[Line, BeforeValidator(lambda given: str(given) if type(given) is int else given)]


class ContactTool(ServiceTool[Service, A]):
    def run(self, context: ToolContext, arguments: Json) -> str:
        with _as_tool_errors():
            return super().run(context, arguments)

    def remarks(self, context: ToolContext, arguments: Json) -> list[str]:
        with _as_tool_errors():
            return super().remarks(context, arguments)


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except Conflict:
        raise ToolError(
            "The contact was changed or deleted in the meantime, so it was left alone. Search again."
        ) from None
    except ValidationError as error:
        raise ToolError(error.messages[0]) from None


class Criteria(Arguments):
    query: Digits = Field(
        "", title=gettext_noop("Search"), description="Any words, or the last digits of a phone number"
    )
    name: Line = Field("", title=gettext_noop("Name"))
    phone: Digits = Field("", title=gettext_noop("Phone"))
    email: Line = Field("", title=gettext_noop("Email"))
    identifier: Line = Field("", title=gettext_noop("Identifier"), description="As a search listed it")

    def check(self) -> None:
        if not any(self.model_dump().values()):
            raise ToolError("Give at least one of query, name, phone, email and identifier.")

    def among(self, book: Book) -> Contacts:
        rows = search.with_id(book.rows, self.identifier.partition("@")[0]) if self.identifier else book.rows
        return search.matching(rows, self.query, name=self.name, phone=self.phone, email=self.email)


def listed(rows: Contacts) -> str:
    count = rows.count()
    lines = lines_that_fit(map(_item, rows.only("card")[:MAX_LISTED]))
    more = f" Only the first {len(lines)} are listed: search more narrowly." if len(lines) < count else ""
    return "\n".join([f"matches: {count}.{more}", *lines])


def _item(contact: Contact) -> dict[str, Any]:
    shown = details.of_card(contact.card)
    item: dict[str, Any] = {"identifier": str(contact.pk)}
    for field, held in vars(shown).items():
        if isinstance(held, tuple):
            item[field] = [one_line(f"{value} ({label})" if label else value, 200) for label, value in held[:20]]
        else:
            item[field] = one_line(held, 1000)
    return item


class Search(ContactTool[Criteria]):
    """Look up the user's contacts: their phone numbers, emails, addresses, company, birthday and notes.
    Give at least one argument. A contact must fit all that are given."""

    verb, heading, shape = "search", gettext_noop("Search contacts"), Criteria

    def plan_for(self, user: User, asked: Criteria) -> Plan:
        asked.check()
        return super().plan_for(user, asked)

    def perform(self, context: ToolContext, asked: Criteria) -> str:
        (book := book_of(context.user, context.seconds)).refresh()
        return listed(asked.among(book))
