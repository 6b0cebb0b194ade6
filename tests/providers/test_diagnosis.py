import json
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from skillhub.providers import ContextExceeded, Endpoint, ProviderError, ToolsUnsupported
from skillhub.providers.diagnosis import from_response
from skillhub.providers.errors import Transient
from tests.providers.wire import ENDPOINT

KEY = "sk-test-Zq81mmV0pLw3Hh7TkR5c"


def failure(status: int, error: object, endpoint: Endpoint = ENDPOINT) -> ProviderError:
    body = {"error": {"message": error}} if isinstance(error, str) else error
    return from_response(endpoint, status, {}, body if isinstance(body, bytes) else json.dumps(body).encode())


CAUSES = {
    "no key": (401, "Unauthorized", "needs an API key"),
    "Gemini's bad key": (400, [{"error": {"message": "Please pass a valid API key"}}], "needs an API key"),
    "forbidden": (403, "Region", "denied access"),
    "OpenAI's quota": (429, {"error": {"code": "insufficient_quota"}}, "out of quota"),
    "no credit": (402, "Pay", "out of quota"),
    "a rate limit": (429, "Slow down", "rate-limiting"),
    "Ollama's unknown model": (404, 'model "tiny" not found, try pulling it first', "no model named tiny"),
    "vLLM's unknown model": (404, "The model `tiny` does not exist.", "no model named tiny"),
    "Mistral's unknown model": (400, {"object": "error", "message": "Invalid model: tiny"}, "no model named tiny"),
    "a wrong path": (404, b"404 page not found", "ends in /v1"),
    "a redirect": (308, b"", "redirects"),
    "a proxy's page is not quoted": (502, b"<html>Bad gateway</html>", "error 502. Try again"),
    "a bare string": (400, {"error": "Odd"}, "(“Odd”)"),
    "a validation error": (422, {"detail": [{"loc": ["body", "top_k"], "msg": "Unknown"}]}, "body.top_k: Unknown"),
    "OpenRouter's real cause": (400, {"error": {"message": "Failed", "metadata": {"raw": "Odd"}}}, "Failed: Odd"),
}


@pytest.mark.parametrize(("status", "error", "words"), CAUSES.values(), ids=list(CAUSES))
def test_the_cause_is_named(status: int, error: object, words: str) -> None:
    assert words in str(failure(status, error))


@pytest.mark.parametrize(
    ("error", "window"),
    [
        ("This model's maximum context length is 8192 tokens. However, you requested 9000 tokens", 8192),
        ({"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 5000, "n_ctx": 4096}}, 4096),
        ("request (5000 tokens) exceeds the available context size (4096 tokens)", 4096),
        ("The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)", 1048575),
        ("Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32768),
        ("The number of tokens to keep from the initial prompt is greater than the context length", None),
        ({"error": {"code": "context_length_exceeded"}}, None),
    ],
)
def test_an_overflow_gives_the_window(error: object, window: int | None) -> None:
    found = failure(400, error)
    assert isinstance(found, ContextExceeded)
    assert found.window == window


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "registry.ollama.ai/library/gemma:2b does not support tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (500, "tools param requires --jinja flag"),
        (404, "No endpoints found that support tool use."),
        (400, "'tools' is not supported with this model"),
    ],
)
def test_a_model_without_tools_is_recognised(status: int, message: str) -> None:
    assert isinstance(failure(status, message), ToolsUnsupported)


def test_a_refused_tool_choice_is_not_a_lack_of_tools() -> None:
    assert not isinstance(failure(400, "This model does not support tool_choice"), ToolsUnsupported)


@pytest.mark.parametrize(
    "echo",
    [KEY, f"Bearer%20{KEY}", "sk-test-****kR5c.", "****kR5c", "sk-te...kR5c", "key=sk-…", "ending in kR5c", KEY[5:20]],
)
def test_no_part_of_the_key_is_quoted(echo: str) -> None:
    text = str(failure(401, f"Refused: {echo} today", replace(ENDPOINT, key=KEY)))
    assert "did not accept the API key" in text
    assert "[hidden] today" in text
    assert not any(part in text for part in ("sk-", "kR5c", "Zq81"))


def test_the_urls_secrets_are_not_quoted() -> None:
    url = "http://ada:hunter2@localhost:1/v1?token=swordfish"
    text = str(failure(500, f"At {url}: hunter2 or swordfish? http://b:c0de@up/x?sig=c0de", replace(ENDPOINT, url=url)))
    assert not any(secret in text for secret in ("ada", "hunter2", "swordfish", "c0de"))


def test_a_stand_in_key_leaves_other_words_alone() -> None:
    assert "Unexpected text" in str(failure(400, "Unexpected text", replace(ENDPOINT, key="x")))


@pytest.mark.parametrize("message", ["word\n" * 5000, "w" * 5000], ids=["words", "one word"])
def test_a_long_message_is_clipped_to_one_line(message: str) -> None:
    text = str(failure(400, message))
    assert len(text) < 500
    assert "\n" not in text


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after-ms": "soon", "retry-after": "9"}, 9),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "-1"}, None),
    ],
)
def test_retry_after(headers: dict[str, str], wait: float | None) -> None:
    error = from_response(ENDPOINT, 429, headers, b"")
    assert isinstance(error, Transient)
    assert error.wait == wait


def test_a_retry_date_is_put_in_words() -> None:
    headers = {"retry-after": formatdate(time.time() + 3 * 3600, usegmt=True)}
    assert "Try again in 3 hours." in str(from_response(ENDPOINT, 503, headers, b""))
