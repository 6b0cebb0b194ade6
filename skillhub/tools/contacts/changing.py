"""Adding, changing and deleting a contact.

Planning pins the one contact that a call means, as `identifier`, with a digest of what the card shows. A call that
comes down to no single contact stays without one. It is then a read, which lists the candidates and never writes.
"""

import re
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext, gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.engine.policy import Effects
from skillhub.personal.contacts import actions, details, keys, search
from skillhub.personal.contacts.access import book_of
from skillhub.personal.contacts.books import Book
from skillhub.personal.contacts.details import LISTS, TEXTS, Details, Entry
from skillhub.personal.contacts.models import Contact
from skillhub.personal.contacts.search import Contacts
from skillhub.personal.contacts.sheet import sheet
from skillhub.tools.argument_types import Line, Required, Text
from skillhub.tools.base import Plan, ToolContext, ToolError
from skillhub.tools.connected import READS, A, Arguments
from skillhub.tools.contacts.finding import ContactTool, Criteria, Digits, listed

NEW = "new"
# It reads too: its plan fills in the contact's name.
CHANGES = Effects(risky=True, writes=True, reads_private=True, in_order=True)


def _pin(contact: Contact, shown: Details) -> str:
    return f"{contact.pk}@{shown.digest}"


def _pinned(book: Book, identifier: str) -> tuple[Contact, str]:
    """With the digest. The errors quote nothing, since a refused call does not mark the chat as having read it."""
    contact_id, _at, seen = identifier.partition("@")
    if not (contact := search.with_id(book.rows, contact_id).first()):
        raise ToolError("There is no contact with that identifier. It may have been deleted. Search again.")
    if seen not in ("", present := details.of_card(contact.card).digest):
        raise ToolError("That contact has changed since, so it was left alone. Search again.")
    return contact, present


class Change(ContactTool[A]):
    kind = CHANGES

    @abstractmethod
    def candidates(self, book: Book, asked: A) -> Contacts: ...

    def card(self, book: Book, summary: str, facts: dict[str, Any], asked: A, *, always_asks: bool) -> Plan:
        effects = replace(self.effects, always_asks=always_asks)
        look = replace(self.look("contact", facts | {"book": book.title}), has_remarks=bool(book.origin))
        return Plan(summary, effects, look, self.written(asked))

    def question(self, book: Book, asked: A) -> str:
        book.refresh()
        if not (count := (found := self.candidates(book, asked)).count()):
            return "Nothing was changed: no contact matches."
        step = "Ask the user which one is meant, then call" if count > 1 else "If this is the one, call"
        return f"Nothing was changed. {step} again with its identifier.\n{listed(found)}"


class Delete(Change[Criteria]):
    """Delete one of the user's contacts. If several match, it lists them and deletes none."""

    verb, heading, shape = "delete", gettext_noop("Delete a contact"), Criteria
    kind = replace(CHANGES, always_asks=True)

    def candidates(self, book: Book, asked: Criteria) -> Contacts:
        return asked.among(book)

    def plan_for(self, user: User, asked: Criteria) -> Plan:
        asked.check()
        if self.need(user):  # Nothing is looked up without permission. It is planned again after that.
            return super().plan_for(user, asked)
        book = book_of(user)
        if asked.identifier:
            _pinned(book, asked.identifier)
        if len(found := list(asked.among(book)[:2])) != 1:
            if asked.identifier:
                raise ToolError("The contact with that identifier does not fit the other arguments. Search again.")
            return Plan("", READS, arguments=self.written(asked))
        shown = details.of_card(found[0].card)
        pinned = asked.model_copy(update={"identifier": _pin(found[0], shown)})
        summary = gettext("Deletes this contact. For a day, you can restore it on the Contacts page.")
        return self.card(book, summary, sheet(shown) | {"action": "delete"}, pinned, always_asks=True)

    def remark_on(self, context: ToolContext, asked: Criteria) -> list[str]:
        return _if_changed(book_of(context.user, context.seconds), asked.identifier)

    def perform(self, context: ToolContext, asked: Criteria) -> str:
        book = book_of(context.user, context.seconds)
        if not asked.identifier:
            return self.question(book, asked)
        contact, seen = _pinned(book, asked.identifier)
        actions.delete(book, contact, seen)
        return "Deleted the contact."


def _if_changed(book: Book, identifier: str) -> list[str]:
    contact, seen = _pinned(book, identifier)
    if details.of_card(book.current(contact).card).digest == seen:
        return []
    return [gettext("It has been changed on the server, so this will not go through. Deny it and ask again.")]


class UpsertArguments(Arguments):
    name: Annotated[Line, Required] = Field(title=gettext_noop("Name"))
    phone: Digits = Field("", title=gettext_noop("Phone"))
    email: Line = Field("", title=gettext_noop("Email"))
    company: Line = Field("", title=gettext_noop("Company"))
    job_title: Line = Field("", title=gettext_noop("Job title"))
    address: Line = Field("", title=gettext_noop("Address"))
    birthday: Line = Field("", title=gettext_noop("Birthday"), description="1990-03-28, or --03-28 with no year")
    notes: Text = Field("", title=gettext_noop("Notes"), max_length=10_000, description="Added to any that are there")
    remove: Digits = Field(
        "",
        title=gettext_noop("Remove"),
        description="Old numbers, emails or field names, with commas: company, job_title, address, birthday, notes",
    )
    identifier: Line = Field(
        "",
        title=gettext_noop("Identifier"),
        description=f'Which contact, as a search listed it; or "{NEW}" for another person',
    )

    def check(self) -> None:
        if self.phone and not keys.number(self.phone):
            raise ToolError(f'"{self.phone}" is not a phone number: it has no digits.')
        try:
            if self.email:
                validate_email(self.email)
            if self.birthday:
                details.checked_birthday(self.birthday)
        except ValidationError:
            raise ToolError(f'"{self.email}" is not an email address. Give one at a time.') from None
        except ValueError:
            raise ToolError(f'"{self.birthday}" is not a real date in the form 1990-03-28 or --03-28.') from None

    def applied_to(self, old: Details) -> Details:
        """Only `remove` takes away a number, an email, an address or a note."""
        fields: dict[str, Any] = vars(old) | {"name": " ".join(self.name.split())}
        for unwanted in filter(None, map(str.strip, re.split("[,，]", self.remove))):
            fields |= _without(old, fields, unwanted)
        for field, value in zip(LISTS, (self.phone, self.email, self.address), strict=True):
            if value and not any(keys.is_same(field, value, each.value) for each in fields[field]):
                # A value that takes the place of another keeps its label.
                label = next((each.label for each in getattr(old, field) if each not in fields[field]), "")
                fields[field] = (*fields[field], Entry(label, value))
        birthday = self.birthday and details.checked_birthday(self.birthday)
        for field, value in {"company": self.company, "job_title": self.job_title, "birthday": birthday}.items():
            fields[field] = value or fields[field]
        if self.notes.strip() not in fields["notes"]:
            fields["notes"] = self.notes if fields["notes"] in self.notes else f"{fields['notes']}\n{self.notes}"
        return Details(**fields)


def _without(old: Details, fields: dict[str, Any], unwanted: str) -> dict[str, Any]:
    if unwanted in TEXTS:
        return {unwanted: ""}
    if unwanted == "address":
        return {"addresses": ()}
    field = "emails" if "@" in unwanted else "phones"
    if not any(keys.is_same(field, unwanted, each.value) for each in getattr(old, field)):
        raise ToolError(f'The contact has no "{unwanted}" to remove. Give a whole number or email, as listed.')
    return {field: tuple(each for each in fields[field] if not keys.is_same(field, unwanted, each.value))}


class Upsert(Change[UpsertArguments]):
    """Add a contact, or change the one that has this phone number, or else this email or name. A phone, email or
    address is added to those that it has. To replace a number or email, give the old one in `remove` too."""

    verb, heading, shape = "upsert", gettext_noop("Save a contact"), UpsertArguments

    def candidates(self, book: Book, asked: UpsertArguments) -> Contacts:
        return search.duplicates(book.rows, asked.name, asked.phone, asked.email)

    def plan_for(self, user: User, asked: UpsertArguments) -> Plan:
        asked.check()
        if self.need(user):
            return super().plan_for(user, asked)
        book = book_of(user)
        if asked.identifier:
            found = [] if asked.identifier == NEW else [_pinned(book, asked.identifier)[0]]
        elif len(found := list(self.candidates(book, asked)[:2])) > 1 or not book.is_copied:
            return Plan("", READS, arguments=self.written(asked))
        if not found:
            facts, pinned = sheet(asked.applied_to(Details())), asked.model_copy(update={"identifier": NEW})
            return self.card(book, gettext("Adds a new contact."), facts, pinned, always_asks=False)
        old = details.of_card(found[0].card)
        # "Bo" with Bo Li's number means him. It does not shorten his name.
        is_meant = not asked.identifier and search.matching(book.rows.filter(pk=found[0].pk), name=asked.name).exists()
        name = old.name if is_meant and len(old.name) <= 255 else asked.name
        pinned = asked.model_copy(update={"identifier": _pin(found[0], old), "name": name})
        new = pinned.applied_to(old)
        summary = gettext("Changes this contact.") if new != old else gettext("This contact has all of that already.")
        if renames := new.name != old.name:  # People share numbers, so this may be someone else.
            summary = gettext("Renames and changes this contact. If this is another person, deny it and say so.")
        return self.card(book, summary, sheet(new, old), pinned, always_asks=renames)

    def remark_on(self, context: ToolContext, asked: UpsertArguments) -> list[str]:
        book = book_of(context.user, context.seconds)
        if asked.identifier != NEW:
            return _if_changed(book, asked.identifier)
        book.refresh()
        text = gettext("The address book has a contact with the same number, email or name: %(name)s.")
        return [text % {"name": details.of_card(each.card).name} for each in self.candidates(book, asked)[:3]]

    def perform(self, context: ToolContext, asked: UpsertArguments) -> str:
        book = book_of(context.user, context.seconds)
        if not asked.identifier:
            book.refresh()
            if self.candidates(book, asked).exists():
                return self.question(book, asked)
            return f'Nothing was changed yet. No contact matches: call again with the identifier "{NEW}".'
        if asked.identifier != NEW:
            contact, seen = _pinned(book, asked.identifier)
            actions.change(book, contact, seen, asked.applied_to)
            return f"Saved the contact. Its identifier is {contact.pk}."
        book.refresh()
        if same := next((each for each in self.candidates(book, asked)[:20] if _has_it_all(each, asked)), None):
            return f"That contact was there already. Its identifier is {same.pk}."
        contact = actions.add(book, asked.applied_to(Details()), context.call_id)
        return f"Added the contact. Its identifier is {contact.pk}."


def _has_it_all(contact: Contact, asked: UpsertArguments) -> bool:
    return asked.applied_to(shown := details.of_card(contact.card)) == shown
