"""Turn a server's error, in any of its shapes, into a cause and a next step."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from skillhub.core.words import gettext as _
from skillhub.core.words import gettext_noop

from . import urls
from .errors import (
    ContextExceeded,
    ImagesRefused,
    ProviderError,
    ReasoningRefused,
    StreamOptionsRefused,
    ToolsUnsupported,
    Transient,
)
from .messages import Endpoint
from .redaction import safe_quote
from .values import as_count, as_dict, as_list, as_text, parse

MAX_WAIT_SECONDS = 10
CHECK_ADDRESS = gettext_noop("Check its base address, which usually ends in /v1.")


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_OVERFLOW = _any_of(
    r"context_length_exceeded|exceed_context_size",
    r"maximum (context|prompt|model) length",
    r"(exceed|greater than|longer than|overflow).{0,40}context (size|length|window|limit)",
    r"context (size|length|window).{0,30}(exceed|of only)",
    r"(prompt|input) is too long|input token count.{0,30}exceeds|reduce the length of the messages",
)
_WINDOW = _any_of(
    r"(?:context|prompt|model) (?:length|size|window) (?:is |of |\()(?:only )?(\d{3,9})",
    r"(\d{3,9}) maximum",
    r"(?:tokens allowed \(|n_ctx: |context limit: \d+ \+ \d+ > )(\d{3,9})",
)
_NO_TOOLS = _any_of(
    r"(not|n't|endpoints found that) support (tool(?!.choice)|function.call)",
    r"\b(tools|tool.use|tool.calling|function.calling)\W{0,2} (is|are) not (supported|enabled)",
    r"--enable-auto-tool-choice|--tool-call-parser|requires --jinja|unsupported param: tools",
)
_NO_IMAGES = _any_of(
    r"(not|n't|endpoints found that) support (image|vision|multi.?modal)",
    r"\b(images?|image.inputs?|vision) (is|are) not (supported|enabled)",
    r"image_url is only supported|unknown variant `image_url`|content must be a string",
    r"not a multi.?modal model|at most 0 image|required for image input|vision (model|add-on) (is )?not (loaded|found)",
)
_STALE_REASONING = _any_of(
    r"invalid .?(signature|data).? in .?(redacted_)?thinking|thinking.? blocks .{0,60}cannot be modified",
    r"invalid_encrypted_content|encrypted content .{0,200}could not be|item .{0,20}'rs_|required 'reasoning' item",
)
# An error inside a stream has a name, but no status.
_STATUSES = {
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "api_error": 500,
    "server_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
    "server_is_overloaded": 529,
}
_BAD_KEY = _any_of(r"(invalid|incorrect|valid|missing).api.key", r"api.key.(not valid|invalid|expired)")
_NO_CREDIT = _any_of(r"insufficient.(quota|balance|credits)", r"credit balance")
_NO_MODEL = _any_of(
    r"model_not_found|(unknown|invalid|no such|not a valid) model|no models loaded|no endpoints found for",
    r"\bmodels?\b.{0,120}(not found|not exist)|not_found_error model:",
)


def from_response(endpoint: Endpoint, status: int, headers: Mapping[str, str], body: bytes) -> ProviderError:
    payload = parse(body)
    if payload is None and not body.lstrip().startswith(b"<"):
        payload = body.decode(errors="replace")
    return diagnose(endpoint, payload, status, _retry_after(headers))


def diagnose(endpoint: Endpoint, payload: object, status: int = 0, wait: float | None = None) -> ProviderError:
    """Leave out `status` for an error that came inside a successful response."""
    payload = payload[0] if isinstance(payload, list) and payload else payload  # Gemini wraps its error in an array.
    error = as_dict(payload).get("error") or payload
    fields = as_dict(error)
    message = _message(error)
    clues = f"{as_text(fields.get('code'))} {as_text(fields.get('type'))} {message}"[:4000]
    named = _STATUSES.get(as_text(fields.get("code"))) or _STATUSES.get(as_text(fields.get("type")))
    code = status or as_count(fields.get("code")) or named or 0
    quote = safe_quote(message, endpoint).rstrip(".")

    def say(cause: str, advice: str) -> str:
        text = _("%(server)s %(cause)s (“%(quote)s”). %(advice)s") if quote else _("%(server)s %(cause)s. %(advice)s")
        return text % {"server": urls.server_name(endpoint.url), "cause": cause, "quote": quote, "advice": advice}

    later = (
        _("Try again in %(wait)s.") % {"wait": _duration(wait)}
        if wait and wait > MAX_WAIT_SECONDS
        else _("Try again in a moment.")
    )
    if code in (400, 422) and "stream_options" in clues:
        return StreamOptionsRefused(say(_("refused the request"), _("Check the model's options.")))
    if code == 401 or _BAD_KEY.search(clues):
        cause = _("did not accept the API key") if endpoint.key else _("needs an API key")
        return ProviderError(say(cause, _("An administrator can set the key in the model's settings."))).because("key")
    if code == 402 or _NO_CREDIT.search(clues):
        advice = _("Top it up, or choose another model.")
        return ProviderError(say(_("says the account is out of quota or credit"), advice)).because("credit")
    if code == 429:
        return Transient(say(_("is rate-limiting requests"), later), wait).because("rate_limit")
    if code == 413 or _OVERFLOW.search(clues):
        stated = _WINDOW.search(message)
        window = as_count(fields.get("n_ctx")) or (int("".join(stated.groups(""))) if stated else None)
        advice = _("Start a new chat, or choose a model with a larger context window.")
        return ContextExceeded(say(_("cannot fit this chat in the model's context window"), advice), window)
    if _NO_IMAGES.search(clues):
        advice = _('An administrator can set "Sees images" to No in the model\'s settings.')
        return ImagesRefused(say(_("cannot take images with this model"), advice))
    if _STALE_REASONING.search(clues):
        is_bound = "bound to a different conversation" in clues
        return ReasoningRefused(
            say(_("refused the model's earlier reasoning"), _("Start a new chat.")), is_lasting=is_bound
        )
    if _NO_TOOLS.search(clues):
        return ToolsUnsupported(
            say(_("cannot use tools with this model"), _("Turn Tools off, or choose another model."))
        )
    if endpoint.model and _NO_MODEL.search(clues):
        advice = _("Check the name, or choose another model.")
        return ProviderError(say(_("has no model named %(model)s") % {"model": endpoint.model}, advice)).because(
            "missing"
        )
    if code == 403:
        return ProviderError(say(_("denied access"), _("Check that the API key is right and may use this model.")))
    if 300 <= status < 400:
        return ProviderError(
            say(_("redirects to another address"), _("Check its base address, and whether it is https."))
        )
    if status in (404, 405) or "Unexpected endpoint" in message:  # LM Studio says so with a 200.
        return ProviderError(say(_("has no model API at this address"), _(CHECK_ADDRESS))).because("missing")
    if code == 529:
        return Transient(say(_("is overloaded"), later), wait)
    if code in (0, 400, 422) and re.search(r"(?<![\w-])(invalid_)?image", clues, re.IGNORECASE):
        return ImagesRefused(say(_("refused the request"), _("Check the model's options.")), is_lasting=False)
    cause = _("failed with error %(status)s") % {"status": status} if status else _("reported an error while answering")
    if code >= 500 or code == 408:
        return Transient(say(cause, later), wait)
    return ProviderError(say(cause, _("If it happens again, check the model's settings or choose another model.")))


def not_an_api(url: str) -> ProviderError:
    return ProviderError(
        _("%(server)s answered, but not as a model API does. %(advice)s")
        % {"server": urls.server_name(url), "advice": _(CHECK_ADDRESS)}
    )


def _message(error: object, depth: int = 4) -> str:
    if isinstance(error, str) or depth == 0:
        return as_text(error)
    if isinstance(error, list):
        return "; ".join(filter(None, (_message(item, depth - 1) for item in error[:10])))
    fields = as_dict(error)
    words = _message(fields.get("message") or fields.get("detail") or fields.get("msg"), depth - 1)
    # A validation error names its field only in `loc`, and OpenRouter keeps the real cause in `metadata.raw`.
    place = ".".join(map(as_text, as_list(fields.get("loc"))))
    return ": ".join(filter(None, (place, words, as_text(as_dict(fields.get("metadata")).get("raw")))))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / per_second) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(0, mktime_tz(date) - time.time())
    return None


def _duration(seconds: float) -> str:
    for text, size in ((_("%(number)s hours"), 3600), (_("%(number)s minutes"), 60)):
        if seconds >= 2 * size:
            return text % {"number": math.ceil(seconds / size)}
    return _("%(number)s seconds") % {"number": math.ceil(seconds)}
