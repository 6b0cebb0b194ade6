import httpx
import pytest

from skillhub.providers import normalise_base_url
from skillhub.providers.connections import Connections


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" localhost:11434/v1/\n", "http://localhost:11434/v1"),
        ("api.example.com/v1/chat/completions/", "https://api.example.com/v1"),
        ("HTTP://API.example.com/V1/models#top", "http://api.example.com/V1"),
        ("example.com:8000/v1", "http://example.com:8000/v1"),
        ("example.com:443", "https://example.com:443"),
        ("192.168.1.5/v1", "http://192.168.1.5/v1"),
        ("[::1]:8080", "http://[::1]:8080"),
        ("studio.local/v1", "http://studio.local/v1"),
        ("models", "http://models"),
        ("https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
    ],
)
def test_a_typed_address_is_normalised(typed: str, meant: str) -> None:
    assert normalise_base_url(typed) == normalise_base_url(meant) == meant


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("ftp://example.com", "http://"),
        ("https://ada:hunter2@example.com", "password"),
        ("example.com/v1?key=hunter2", "own field"),
        *[(text, "Enter") for text in ("", "http://", "a b", "host:hunter2", "host:99999", "[::1", "a\0b")],
    ],
)
def test_a_bad_address_is_explained_and_not_repeated(typed: str, words: str) -> None:
    with pytest.raises(ValueError, match=words) as caught:
        normalise_base_url(typed)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("host", "proxy"),
    [("api.example.com", "http://localhost:1"), ("direct.example.com", ""), ("10.0.0.5", ""), ("ollama", "")],
)
def test_only_public_hosts_use_the_proxy(monkeypatch: pytest.MonkeyPatch, host: str, proxy: str) -> None:
    monkeypatch.setenv("https_proxy", "localhost:1")
    monkeypatch.setenv("no_proxy", "direct.example.com")
    assert Connections().proxy_for(httpx.URL(f"https://{host}/v1")) == proxy
