"""Which contacts some words mean. Both kinds of book are searched here, so they find the same ones."""

import uuid
from contextlib import suppress
from typing import TypeAlias

from django.db.models import Q, QuerySet

from skillhub.core.text import storable
from skillhub.personal.contacts import keys
from skillhub.personal.contacts.models import Contact

Contacts: TypeAlias = QuerySet[Contact]
MAX_TERMS, MAX_SHARING_A_NUMBER = 12, 1000


def matching(rows: Contacts, query: str = "", *, name: str = "", phone: str = "", email: str = "") -> Contacts:
    """Those that fit all that is given, the ones named so first."""
    query, name, email, rows = storable(query).strip(), storable(name), storable(email), rows.order_by("order", "id")
    if name:
        rows = rows.filter(_holding("names", keys.name_parts(name)))
    if email:
        rows = _first_of(rows, Q(emails__contains=f"\n{keys.fold(email)}\n"), Q(emails__contains=keys.fold(email)))
    if phone:
        rows = _by_number(rows, phone)
    if not query:
        return rows
    if len(query) == 36 and (named := with_id(rows, query)).exists():
        return named
    if keys.looks_like_number(query) and (dialled := _by_number(rows, query)).exists():
        return dialled
    is_named = _holding("names", keys.name_parts(query))
    rows = rows.filter(is_named | _holding("words", keys.fold(query).split()))
    return rows.alias(is_named=is_named).order_by("-is_named", "order", "id")


def with_id(rows: Contacts, identifier: str) -> Contacts:
    with suppress(ValueError):
        return rows.filter(pk=uuid.UUID(identifier))
    return rows.none()


def duplicates(rows: Contacts, name: str, phone: str, email: str) -> Contacts:
    """Those that may be this person: by number, else by email, else by name. Of several, one so named wins."""
    is_named = Q(name_key=keys.name_key(name))
    has_number = _same_number(rows, keys.number(phone))
    has_email = Q(emails__contains=f"\n{keys.fold(email)}\n") if email else Q(pk__in=[])
    tests = has_number & is_named, has_number, has_email & is_named, has_email, is_named
    return _first_of(rows.order_by("order", "id"), *tests)


def _holding(column: str, terms: list[str]) -> Q:
    return Q(*((f"{column}__contains", term) for term in terms[:MAX_TERMS])) if terms else Q(order__isnull=True)


def _first_of(rows: Contacts, *tests: Q) -> Contacts:
    return rows.filter(next((test for test in tests[:-1] if rows.filter(test).exists()), tests[-1]))


def _by_number(rows: Contacts, text: str) -> Contacts:
    """The whole number, else its last digits, else any of them."""
    if not (digits := (number := keys.number(text)).lstrip("+")):
        return rows.none()
    whole = _same_number(rows, number) if len(digits) >= keys.WHOLE_NUMBER else Q(pk__in=[])
    return _first_of(rows, whole, Q(numbers__contains=f"{digits}\n"), Q(numbers__contains=digits))


def _same_number(rows: Contacts, number: str) -> Q:
    near = rows.filter(numbers__contains=f"{number[-keys.WHOLE_NUMBER :]}\n") if number else rows.none()
    found = near.order_by().values_list("pk", "numbers")[:MAX_SHARING_A_NUMBER]
    return Q(pk__in=[pk for pk, own in found if any(keys.is_same_number(number, each) for each in own.split())])
