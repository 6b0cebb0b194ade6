"""The models that a server lists."""

from skillhub.core.words import gettext as _

from . import urls
from .connections import Connections
from .diagnosis import diagnose, not_an_api
from .errors import ProviderError
from .messages import Endpoint, Json
from .values import as_dict, as_list, as_text, clean_text


async def model_names(connections: Connections, endpoint: Endpoint, seconds: float) -> list[str]:
    listing = await connections.get_json(endpoint, listing_url(endpoint), seconds)
    if as_dict(listing).get("error"):
        raise diagnose(endpoint, listing)
    if not isinstance(listing, list) and "data" not in as_dict(listing):
        raise not_an_api(endpoint.url)
    if names := list(models_by_name(listing)):
        return names
    raise ProviderError(
        _("%(server)s has no models yet. Download or load one, then try again.")
        % {"server": urls.server_name(endpoint.url)}
    )


def listing_url(endpoint: Endpoint) -> str:
    if endpoint.api == "anthropic":  # Its base address is written with or without /v1, and a page holds 20 by default.
        return urls.beside(endpoint.url, "/v1/models?limit=1000")
    return urls.below(endpoint.url, "/models")


def models_by_name(listing: object) -> dict[str, Json]:
    rows = map(as_dict, as_list(listing) or as_list(as_dict(listing).get("data")))
    return {name: row for row in rows if (name := bare_name(as_text(row.get("id"))))}


def bare_name(model: str) -> str:
    """Without Gemini's prefix. For llama.cpp, `models/` is a real folder and part of the name."""
    return clean_text(model if model.endswith(".gguf") else model.removeprefix("models/"))
