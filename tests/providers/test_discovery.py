import asyncio
from dataclasses import replace

import pytest

from skillhub.providers import Json, ProviderError, ToolSpec
from tests.providers.wire import HELLO, HI, Handler, answer, hang, in_loop, routes, serving


def listing(**fields: object) -> Json:
    return {"data": [{"id": "other", "context_length": 1}, {"id": "tiny", **fields}]}


LOADED = {"models": [{"name": "other", "context_length": 1}, {"name": "Tiny:latest", "context_length": 8192}]}
WINDOWS = {
    "Ollama": ({"/api/ps": LOADED, "/v1/models": listing(context_length=131072)}, 8192),
    "Ollama with nothing loaded": ({"/api/ps": {"models": None}}, 4096),
    "older Ollama": ({"/api/ps": {"models": [{"model": "tiny"}]}}, 4096),
    "llama.cpp": ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, 2048),
    "llama.cpp's list": ({"/v1/models": listing(meta={"n_ctx": 2048, "n_ctx_train": 40960})}, 2048),
    "LM Studio": (
        {"/api/ps": {"error": "No"}, "/api/v0/models": listing(state="loaded", loaded_context_length=5000)},
        5000,
    ),
    "vLLM": ({"/v1/models": listing(max_model_len=16384)}, 16384),
    "OpenRouter": ({"/v1/models": listing(context_length=9000, top_provider={"context_length": 8000})}, 8000),
    "Mistral": ({"/v1/models": listing(id="tiny-2", aliases=["tiny"], max_context_length=32768)}, 32768),
    "OpenAI": ({"/v1/models": listing()}, None),
    "junk": ({"/api/ps": [], "/props": b"<html>", "/v1/models": listing(context_length=True, meta=3)}, None),
}


@pytest.mark.parametrize(("bodies", "window"), WINDOWS.values(), ids=list(WINDOWS))
@in_loop
async def test_the_real_window_is_found(bodies: Json, window: int | None) -> None:
    async with serving(routes(bodies)) as served:
        assert await served.client.window(served.endpoint) == window


@in_loop
async def test_ollama_is_asked_until_the_model_loads_and_then_once_a_minute(monkeypatch: pytest.MonkeyPatch) -> None:
    async with serving(answer({"models": []}), answer(LOADED), answer({"models": []})) as served:
        for now, window in ((0, 4096), (0, 8192), (59, 8192), (61, 4096)):
            monkeypatch.setattr("skillhub.providers.windows.monotonic", lambda now=now: now)
            assert await served.client.window(served.endpoint) == window


@pytest.mark.parametrize(("model", "window"), [("big:cloud", 131072), ("big:120b-cloud", 131072), ("my-cloud", 4096)])
@in_loop
async def test_ollamas_cloud_models_have_their_whole_window(model: str, window: int) -> None:
    shown = {"model_info": {"general.architecture": "big", "big.context_length": 131072}}
    async with serving(routes({"/api/ps": {"models": []}, "/api/show": shown})) as served:
        assert await served.client.window(replace(served.endpoint, model=model)) == window
    assert served.bodies == ([{"model": model}] if window > 4096 else [])


@in_loop
async def test_ollama_gets_limits_in_descriptions() -> None:
    async with serving(answer(LOADED), HI) as served:
        await served.client.window(served.endpoint)
        await served.complete(replace(HELLO, tools=[ToolSpec("find", "", {"properties": {"n": {"maximum": 9}}})]))
    assert "(maximum: 9)" in str(served.bodies[0]["tools"])


@in_loop
async def test_callers_share_one_lookup_even_if_one_is_cancelled_and_it_finds_nothing() -> None:
    async with serving(routes({})) as served:
        first, *others = [asyncio.create_task(served.client.window(served.endpoint)) for _ in range(5)]
        await asyncio.sleep(0)
        first.cancel()
        assert await asyncio.gather(*others) == [None] * 4
        assert await served.client.window(served.endpoint) is None
    assert sorted(request.path for request in served.requests) == ["/api/ps", "/api/v0/models", "/props", "/v1/models"]


@in_loop
async def test_a_silent_server_has_no_window(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("skillhub.providers.windows.PROBE_SECONDS", 0.02)
    async with serving(hang) as served:
        assert await served.client.window(served.endpoint) is None
        with pytest.raises(ProviderError, match="timed out"):
            await served.client.list_models(served.url, timeout=0.02)


@in_loop
async def test_models_are_listed_once_each_without_geminis_prefix() -> None:
    rows = [{"id": "models/gemini"}, {"id": "models/tiny.gguf"}, {"id": "gemini"}, {"id": 3}, None]
    async with serving(routes({"/v1/models": {"data": rows}})) as served:
        assert await served.client.list_models(served.url, "sk-1") == ["gemini", "models/tiny.gguf"]
    assert served.requests[0].headers["Authorization"] == "Bearer sk-1"


UNLISTED = {
    "an empty list": (answer({"data": []}), "no models yet"),
    "Ollama's null": (answer({"object": "list", "data": None}), "no models yet"),
    "a web page": (answer(b"<html>"), "ends in /v1"),
    "a wrong path": (answer(b"", 404), "ends in /v1"),
    "LM Studio's wrong path": (answer({"error": "Unexpected endpoint or method."}), "ends in /v1"),
    "no key": (answer({}, 401), "needs an API key"),
}


@pytest.mark.parametrize(("handler", "words"), UNLISTED.values(), ids=list(UNLISTED))
@in_loop
async def test_a_failed_listing_names_its_cause(handler: Handler, words: str) -> None:
    async with serving(handler) as served:
        with pytest.raises(ProviderError, match=words):
            await served.client.list_models(served.url)
