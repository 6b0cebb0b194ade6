"""Find the context window that a server really uses, which is often far less than the model could hold."""

import asyncio
import re
from time import monotonic
from urllib.parse import quote

from . import urls
from .catalogue import bare_name, listing_url, models_by_name
from .connections import Connections
from .errors import Interrupted, ProviderError, Transient, Unreachable
from .messages import Endpoint, Json
from .values import as_count, as_dict, as_list, as_text, encode

OLLAMA_DEFAULT = 4096
OLLAMA_PORT = 11434
PROBE_SECONDS = 3
# How long an answer is kept: from a server in trouble, from one that reloads models freely, and from any other.
UNSURE_SECONDS, RELOADING_SECONDS, SETTLED_SECONDS = 15, 60, 600
_LISTED_FIELDS = ("max_model_len", "context_length", "max_context_length", "context_window", "max_input_tokens")
_OLLAMA_CLOUD = re.compile(r".+:([^:/]*-)?cloud", re.IGNORECASE)
_NO_ANSWER = object()
_Slot = tuple[str, str]


class Windows:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._known: dict[_Slot, tuple[int | None, float]] = {}
        self._asking: dict[_Slot, asyncio.Task[int | None]] = {}
        self._ollamas: set[str] = set()
        self._dropping_tools: dict[_Slot, bool] = {}
        self._output_limits: dict[_Slot, int | None] = {}

    async def aclose(self) -> None:
        for task in self._asking.values():
            task.cancel()
        await asyncio.gather(*self._asking.values(), return_exceptions=True)

    async def get(self, endpoint: Endpoint) -> int | None:
        slot = _slot(endpoint)
        window, expires = self._known.get(slot, (None, 0))
        if monotonic() < expires:
            return window
        if slot not in self._asking:
            self._asking[slot] = asyncio.create_task(self._refresh(endpoint))
        return await asyncio.shield(self._asking[slot])  # Stopping one turn must not fail the others that wait.

    def remember(self, endpoint: Endpoint, window: int | None, seconds: float = SETTLED_SECONDS) -> None:
        self._known[_slot(endpoint)] = (window, monotonic() + seconds)

    def is_ollama(self, endpoint: Endpoint) -> bool:
        return endpoint.url in self._ollamas or urls.split(endpoint.url).port == OLLAMA_PORT

    def drops_tools(self, endpoint: Endpoint) -> bool:
        """llama.cpp leaves the tools out without a word when the model's chat template has no place for them."""
        return self._dropping_tools.get(_slot(endpoint), False)

    def output_limit(self, endpoint: Endpoint) -> int | None:
        return self._output_limits.get(_slot(endpoint))

    async def _refresh(self, endpoint: Endpoint) -> int | None:
        try:
            window, seconds = await self._find(endpoint)
        except ProviderError:  # The address is not valid.
            window, seconds = None, SETTLED_SECONDS
        finally:
            del self._asking[_slot(endpoint)]
        self.remember(endpoint, window, seconds)
        return window

    async def _find(self, endpoint: Endpoint) -> tuple[int | None, float]:
        """The window, and for how many seconds to trust it."""
        base, name = endpoint.url, bare_name(endpoint.model)
        if endpoint.api == "anthropic":  # Asked for by name, as the list leaves out aliases.
            facts = await self._ask(endpoint, urls.beside(base, f"/v1/models/{quote(name, '', errors='replace')}"))
            if window := as_count(as_dict(facts).get("max_input_tokens")):
                self._output_limits[_slot(endpoint)] = as_count(as_dict(facts).get("max_tokens"))
                return window, SETTLED_SECONDS
        running = await self._ask(endpoint, urls.beside(base, "/api/ps"))
        if "models" in as_dict(running) or (running is _NO_ANSWER and base in self._ollamas):
            self._ollamas.add(base)
            if _OLLAMA_CLOUD.fullmatch(endpoint.model):
                return await self._from_ollamas_cloud(endpoint)
            return _from_ollama(as_dict(running), endpoint.model)

        answers = props, studio, listing = await asyncio.gather(
            self._ask(endpoint, urls.beside(base, f"/props?model={quote(endpoint.model, '', errors='replace')}")),
            self._ask(endpoint, urls.beside(base, "/api/v0/models")),
            self._ask(endpoint, listing_url(endpoint)),
        )
        abilities = as_dict(as_dict(props).get("chat_template_caps"))
        self._dropping_tools[_slot(endpoint)] = abilities.get("supports_tools") is False
        if window := as_count(as_dict(as_dict(props).get("default_generation_settings")).get("n_ctx")):
            return window, SETTLED_SECONDS
        if "state" in (row := models_by_name(studio).get(name, {})):  # LM Studio knows once the model is loaded.
            window = as_count(row.get("loaded_context_length"))
            return window, RELOADING_SECONDS if window else 0
        window = _from_listing(models_by_name(listing), name)
        unsure = running is _NO_ANSWER or (window is None and _NO_ANSWER in answers)
        return window, UNSURE_SECONDS if unsure else SETTLED_SECONDS

    async def _from_ollamas_cloud(self, endpoint: Endpoint) -> tuple[int | None, float]:
        """Such a model is never loaded here, and runs with all the window that it has."""
        shown = await self._ask(endpoint, urls.beside(endpoint.url, "/api/show"), encode({"model": endpoint.model}))
        facts = as_dict(as_dict(shown).get("model_info"))
        window = as_count(facts.get(f"{as_text(facts.get('general.architecture'))}.context_length"))
        return window, UNSURE_SECONDS if shown is _NO_ANSWER else SETTLED_SECONDS

    async def _ask(self, endpoint: Endpoint, url: str, question: bytes | None = None) -> object:
        try:
            return await self._connections.get_json(endpoint, url, PROBE_SECONDS, question)
        except (Interrupted, Transient, Unreachable):
            return _NO_ANSWER
        except ProviderError:
            return None


def _slot(endpoint: Endpoint) -> _Slot:
    return endpoint.identity, endpoint.key  # With the key, so that correcting it takes effect at once.


def _from_ollama(running: Json, model: str) -> tuple[int, float]:
    wanted = model.lower().removesuffix(":latest")
    for row in map(as_dict, as_list(running.get("models"))):
        if wanted in (as_text(row.get(key)).lower().removesuffix(":latest") for key in ("name", "model")):
            return as_count(row.get("context_length")) or OLLAMA_DEFAULT, RELOADING_SECONDS
    return OLLAMA_DEFAULT, 0  # The next request loads the model, and then its real window shows.


def _from_listing(models: dict[str, Json], name: str) -> int | None:
    aliased = (row for row in models.values() if name in as_list(row.get("aliases")))
    row = models.get(name) or next(aliased, {})
    stated = [row.get(field) for field in _LISTED_FIELDS]
    stated += [as_dict(row.get("meta")).get("n_ctx"), as_dict(row.get("top_provider")).get("context_length")]
    return min(filter(None, map(as_count, stated)), default=None)
