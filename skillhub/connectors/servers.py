"""Talking to the model servers that the administrator has set."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from functools import cache
from urllib.parse import urlsplit

from django.conf import settings

from skillhub.connectors.models import ChatModel
from skillhub.providers import Client, Endpoint, ProviderError
from skillhub.providers.llama import LlamaServers


class ModelServers:
    """A web process has one, `shared_servers()`, and uses it only on its event loop."""

    def __init__(self) -> None:
        self.client = Client(settings.MODEL_SILENCE_SECONDS)
        self._built_in = LlamaServers()
        self._first_model: dict[str, str] = {}

    async def endpoint(self, model: ChatModel) -> Endpoint:
        if model.source == ChatModel.Source.BUILT_IN:
            server = await self._built_in.serving(settings.MODELS_DIR / model.name)
            return Endpoint(server.url, model.name, server.key, model.options, sees_images=model.sees_images)
        if not model.name and model.url not in self._first_model:
            self._first_model[model.url] = (await self.client.list_models(model.url, model.key, api=model.api))[0]
        name = model.name or self._first_model[model.url]
        return Endpoint(model.url, name, model.key, model.options, model.api, model.sees_images)


shared_servers = cache(ModelServers)


async def list_models(url: str, key: str, api: str) -> tuple[str, list[str]]:
    """With the address that answered: people often leave out the /v1."""
    async with aclosing(Client()) as client:
        if not urlsplit(url).path:
            with suppress(ProviderError):
                return f"{url}/v1", await client.list_models(f"{url}/v1", key, api=api)
        return url, await client.list_models(url, key, api=api)


async def find_servers(urls: Sequence[str]) -> dict[str, list[str]]:
    """The models of each address that answers as a model server."""

    async def models_at(url: str) -> list[str]:
        try:
            return await client.list_models(url, timeout=2)
        except ProviderError:
            return []

    async with aclosing(Client()) as client:
        lists = await asyncio.gather(*map(models_at, urls))
    return {url: names for url, names in zip(urls, lists, strict=True) if names}
