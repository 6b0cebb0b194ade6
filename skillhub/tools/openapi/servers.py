"""The addresses at which a document says that its API is served."""

import re
from contextlib import suppress
from itertools import islice, product
from urllib.parse import urljoin

from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list, as_text
from skillhub.tools.openapi.document import Document, shortened

MAX_SERVERS, MAX_CHARACTERS = 20, 500
_VARIABLE = re.compile(r"\{([^{}]+)\}")


def of_document(document: Document) -> list[str]:
    """The likeliest first. One stays relative if the document came with no address of its own."""
    if not document.is_swagger:
        return listed(document, document.root) or [_absolute(document, "/")]
    host, path = as_text(document.root.get("host")), "/" + as_text(document.root.get("basePath")).lstrip("/")
    if not host:
        return [_absolute(document, path)]
    declared = as_list(document.root.get("schemes")) or [document.address.partition(":")[0]]
    schemes = [scheme for scheme in ("https", "http") if scheme in declared] or ["https"]
    return [_absolute(document, f"{scheme}://{host}{path}") for scheme in schemes]


def listed(document: Document, holder: Json) -> list[str]:
    servers = as_list(holder.get("servers"))[:MAX_SERVERS]
    found = (_absolute(document, url) for server in servers for url in _variants(as_dict(server)))
    return list(dict.fromkeys(islice(found, MAX_SERVERS)))


def _variants(server: Json) -> list[str]:
    url, variables = as_text(server.get("url"))[:MAX_CHARACTERS], as_dict(server.get("variables"))
    choices = {name: _values(name, as_dict(variables.get(name))) for name in _VARIABLE.findall(url)}
    return [_filled(url, dict(zip(choices, each, strict=True))) for each in islice(product(*choices.values()), 10)]


def _values(name: str, variable: Json) -> list[str]:
    """A variable with no value stays as it is, for the user to replace."""
    values = [variable.get("default"), *as_list(variable.get("enum"))[:MAX_SERVERS]]
    texts = [str(each)[:MAX_CHARACTERS] for each in values if isinstance(each, str | int | float)]
    return list(dict.fromkeys(texts)) or [f"{{{name}}}"]


def _filled(url: str, values: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda found: values[found[1]], url)


def _absolute(document: Document, url: str) -> str:
    with suppress(ValueError):  # The user corrects a malformed one in the preview.
        url = urljoin(document.address.partition("?")[0], url or "/")
    return shortened(url, MAX_CHARACTERS).rstrip("/")
