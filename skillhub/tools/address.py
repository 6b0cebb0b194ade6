"""A custom tool's address with `{placeholders}`, and its secret headers. Raises ValueError with the cause."""

import base64
import html
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from django.utils.translation import gettext

from skillhub.core import guarded

MAX_CHARACTERS = 8000
IN_PATHS = ":@"  # A key in a path keeps these as they are.
PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER = re.compile(rf"({HEADER_NAME.pattern})[ \t]*:[ \t]*([!-~][ -~]*)", re.ASCII)
_QUERY_KEY = re.compile(r"^[ \t]*\?([!-<>-~]+)=([!-~][ -~]*)$", re.MULTILINE)
ORDINARY_HEADER = re.compile(r"accept(-language)?|content-type|user-agent|prefer|[\w-]*version|x-.*-host", re.I)
OUR_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
SECRET_NAME = re.compile(
    r"(?:key|token|secret|signature|authorization|password|cookie|credentials?|appid|(?<![a-z])(?:sig|auth|pass|pwd))$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Secrets:
    headers: dict[str, str] = field(repr=False)
    query: dict[str, str] = field(repr=False)

    @property
    def names(self) -> list[str]:
        return [*self.headers, *(f"?{name}" for name in self.query)]


def origin_of(template: str) -> str:
    if len(template) > MAX_CHARACTERS:
        raise ValueError(gettext("The address is longer than %(limit)s characters.") % {"limit": f"{MAX_CHARACTERS:,}"})
    authority = re.match(r"(?:\w+://)?([^/?#]*)", template)
    if authority and "{" in authority[1]:
        raise ValueError(gettext("A {placeholder} may stand in the path or the query, but not in the host."))
    if authority and "@" in authority[1]:
        raise ValueError(gettext("Put the user name and password in an Authorization header, not in the address."))
    if not (origin := guarded.origin(template)):
        raise ValueError(gettext("Give a whole address, such as https://api.example.com/parcels/{code}."))
    if "#" in template:
        raise ValueError(gettext("What follows # is never sent to a server. Remove it, or write # as %23."))
    if re.search("[{}]", PLACEHOLDER.sub("", template)):
        raise ValueError(gettext("Write each placeholder as {name}, with only letters, digits, - and _ inside."))
    return origin


def placeholders(template: str) -> list[str]:
    return list(dict.fromkeys(PLACEHOLDER.findall(template)))


def read_headers(text: str) -> dict[str, str]:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            gettext("The headers are longer than %(limit)s characters.") % {"limit": f"{MAX_CHARACTERS:,}"}
        )
    headers = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        if not (found := _HEADER.fullmatch(line.strip())):
            raise ValueError(
                gettext('Line %(number)s must have the form "Name: value", in plain ASCII.') % {"number": number}
            )
        if found[1].lower() in OUR_HEADERS:
            raise ValueError(
                gettext("Line %(number)s: Skillhub sets %(found)s itself.") % {"number": number, "found": found[1]}
            )
        headers[found[1]] = found[2]
    return headers


def read_secrets(text: str) -> Secrets:
    """As `read_headers`, but a line may also be `?name=value`, for a key that goes in the query."""
    query = {found[1]: found[2].rstrip() for found in _QUERY_KEY.finditer(text)}
    return Secrets(read_headers(_QUERY_KEY.sub(lambda found: " " * len(found[0]), text)), query)


def without_secrets(text: str, template: str, headers: dict[str, str], keys: Collection[str] = ()) -> str:
    """Services echo requests, in errors above all. Ordinary values, such as an author in the query, are left alone.

    `keys` are known to be secret, whatever they look like and however short they are.
    """
    parts = urlsplit(template)
    in_address = [*parse_qsl(parts.query), *(("", unquote(each)) for each in parts.path.split("/"))]
    secret = [value for name, value in headers.items() if not ORDINARY_HEADER.fullmatch(name)]
    secret += [value for name, value in in_address if SECRET_NAME.search(name)]
    secret += [*map(_password_in, headers.values()), *keys]
    patterns = {
        spelling
        for value in secret
        for word in words_in(value)
        if len(word) >= 6 and word.lower() not in ("bearer", "digest")
        for spelling in _spellings(word)
    }
    patterns |= {rf"(?<!\w){spelling}(?!\w)" for key in keys if len(key) < 6 for spelling in _spellings(key)}
    # A long piece of the address may be a record's id, so it is hidden only inside an address.
    patterns |= {
        f"(?<=[/=]){spelling}"
        for _, value in in_address
        for word in _words(value)
        if len(word) >= 16 and re.search(r"\d", word)
        for spelling in _spellings(word)
    }
    return re.sub("|".join(sorted(patterns, key=len, reverse=True)), "[hidden]", text) if patterns else text


def words_in(value: str) -> list[str]:
    """The parts of a secret that a service may repeat, such as one cookie's value."""
    return [value, *_words(value), *(each.partition("=")[2] for each in _words(value))]


def _words(value: str) -> list[str]:
    value = PLACEHOLDER.sub(" ", value).strip()
    return [value, *re.split(r"[\s;]+", value)]


def _spellings(word: str) -> list[str]:
    in_json = json.dumps(word)[1:-1]
    in_address = (quote(word, safe=""), quote(word, safe=IN_PATHS), quote_plus(word))
    spellings = (word, *in_address, html.escape(word), in_json, in_json.replace("/", r"\/"))
    return [re.escape(each) for each in spellings]


def _password_in(header: str) -> str:
    """Some services take their key as the user name, with no password."""
    try:
        user, _, password = base64.b64decode(header.removeprefix("Basic "), validate=True).decode().partition(":")
    except ValueError:
        return ""
    return (password or user) if header.startswith("Basic ") else ""
