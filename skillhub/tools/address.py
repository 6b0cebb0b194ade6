"""A custom tool's address with `{placeholders}`, and its secret headers. Raises ValueError with the cause."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit, urlunsplit

from skillhub.core import guarded
from skillhub.engine.schema import Json

MAX_CHARACTERS = 8000
_PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([!-~][ -~]*)", re.ASCII)
_OUR_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
_SECRET_NAME = re.compile(
    r"(?:key|token|secret|signature|authorization|password|cookie|credentials?|appid|(?<![a-z])(?:sig|auth|pass|pwd))$",
    re.IGNORECASE,
)


def origin_of(template: str) -> str:
    if len(template) > MAX_CHARACTERS:
        raise ValueError(f"The address is longer than {MAX_CHARACTERS:,} characters.")
    authority = re.match(r"(?:\w+://)?([^/?#]*)", template)
    if authority and "{" in authority[1]:
        raise ValueError("A {placeholder} may stand in the path or the query, but not in the host.")
    if authority and "@" in authority[1]:
        raise ValueError("Put the user name and password in an Authorization header, not in the address.")
    if not (origin := guarded.origin(template)):
        raise ValueError("Give a whole address, such as https://api.example.com/parcels/{code}.")
    if "#" in template:
        raise ValueError("What follows # is never sent to a server. Remove it, or write # as %23.")
    if re.search("[{}]", _PLACEHOLDER.sub("", template)):
        raise ValueError("Write each placeholder as {name}, with only letters, digits, - and _ inside.")
    return origin


def placeholders(template: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(template)))


def fill(template: str, arguments: Json, *, rest_in_query: bool) -> tuple[str, Json]:
    """The address to call, and the arguments that are not part of it."""
    parts, named = urlsplit(template), placeholders(template)

    def filled(text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: quote(_as_text(arguments.get(found[1])), safe=""), text)

    for segment in parts.path.split("/"):
        # Encoding does not help here: servers read %2E%2E as the parent folder too.
        if (names := placeholders(segment)) and filled(segment) in ("", ".", ".."):
            raise ValueError(f'{names[0]} cannot be empty, "." or "..", because it is part of the path.')
    rest = {name: value for name, value in arguments.items() if name not in named}
    left_out = {f"{{{name}}}" for name in named if arguments.get(name) is None}
    query = "&".join(filled(pair) for pair in parts.query.split("&") if pair.partition("=")[2] not in left_out)
    if rest_in_query:
        if fixed := rest.keys() & dict(parse_qsl(parts.query, keep_blank_values=True)).keys():
            raise ValueError(f"{min(fixed)} is fixed by the tool's address, and cannot be given.")
        pairs = [
            (name, _as_text(item))
            for name, value in rest.items()
            for item in (value if isinstance(value, list) else [value])
            if item is not None
        ]
        query, rest = "&".join(filter(None, [query, urlencode(pairs, quote_via=quote)])), {}
    return urlunsplit(parts._replace(path=filled(parts.path), query=query)), rest


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def read_headers(text: str) -> dict[str, str]:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The headers are longer than {MAX_CHARACTERS:,} characters.")
    headers = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        if not (found := _HEADER.fullmatch(line.strip())):
            raise ValueError(f'Line {number} must have the form "Name: value", in plain ASCII.')
        if found[1].lower() in _OUR_HEADERS:
            raise ValueError(f"Line {number}: Skillhub sets {found[1]} itself.")
        headers[found[1]] = found[2]
    return headers


def without_secrets(text: str, template: str, headers: dict[str, str]) -> str:
    """Services echo requests, in errors above all. Ordinary values, such as an author in the query, are left alone."""
    parts = urlsplit(template)
    in_address = [*parse_qsl(parts.query), *(("", unquote(each)) for each in parts.path.split("/"))]
    patterns = set()
    for name, value in [*headers.items(), *in_address]:
        for word in re.split(r"[\s;]+", _PLACEHOLDER.sub(" ", value)):
            named = _SECRET_NAME.search(name) and len(word) >= 6 and word.lower() not in ("bearer", "digest")
            if named or (len(word) >= 16 and re.search(r"\d", word)):
                # A long piece of the address may be a record's id, so it is hidden only inside an address.
                before = "" if named or name in headers else "(?<=[/=])"
                patterns |= {
                    before + re.escape(each) for each in (word, quote(word, safe=""), word.replace("/", r"\/"))
                }
    return re.sub("|".join(sorted(patterns, key=len, reverse=True)), "[hidden]", text) if patterns else text
