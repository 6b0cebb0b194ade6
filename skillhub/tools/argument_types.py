"""Kinds of argument that calendars and mail share, each brought to one spelling."""

import re
from typing import Annotated

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from pydantic import AfterValidator, Field

from skillhub.core.text import with_unix_lines

MAX_ADDRESSES = 100
# A comma inside quotes, as in "Li, Bo" <bo@example.com>, parts nothing.
_ENTRY = re.compile(r'(?:"[^"]*"|[^,;\r\n])+')
_NAMED = re.compile(r'(?:"[^"]*"\s*|[^<>@]*)<([^<>]*)>')


def _address(entry: str) -> str:
    """Without its display name, which could claim to be anyone."""
    address = (named[1] if (named := _NAMED.fullmatch(entry)) else entry).strip().removeprefix("mailto:")
    if not address.isascii():
        raise ValueError(f"{address[:100]!a} has letters outside ASCII, which can look like others")
    try:
        validate_email(address)
    except ValidationError:
        address = ""
    if not address or '"' in address:
        raise ValueError(f'"{entry[:100]}" is not a mail address. Put a comma between addresses')
    return address


def _addresses(text: str) -> str:
    found: dict[str, str] = {}
    for address in map(_address, filter(None, map(str.strip, _ENTRY.findall(text)))):
        found.setdefault(address.lower(), address)
    if len(found) > MAX_ADDRESSES:
        raise ValueError(f"there can be at most {MAX_ADDRESSES} addresses")
    return ", ".join(found.values())


def each_address(addresses: str) -> tuple[str, ...]:
    return tuple(addresses.split(", ")) if addresses else ()


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it cannot be empty")
    return text


Required = AfterValidator(_not_empty)
Addresses = Annotated[str, Field(max_length=10_000), AfterValidator(_addresses)]
Line = Annotated[str, Field(max_length=255), AfterValidator(lambda text: " ".join(text.splitlines()).strip())]
Text = Annotated[str, AfterValidator(with_unix_lines)]
ItemId = Annotated[str, Field(max_length=2000), AfterValidator(str.strip), Required]
