"""Requests to a provider's sign-in service, and what its replies mean."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import BaseModel, Field, ValidationError

from skillhub.connectors.models import OAuthClient
from skillhub.connectors.oauth.providers import Provider
from skillhub.core import services
from skillhub.core.database import release_connection
from skillhub.core.guarded import RequestFailed
from skillhub.core.text import load_json

SECONDS = 10
_TOKEN = r"^[!-~]*$"
_NEEDS_THE_USER = ("invalid_grant", "interaction_required", "consent_required")
_MEANINGS = {
    "invalid_client": gettext_noop("does not accept Skillhub's client ID or secret. A secret may have expired"),
    "unauthorized_client": gettext_noop("does not allow Skillhub's client to do this"),
    "deleted_client": gettext_noop("says that Skillhub's client was deleted"),
}


class Refusal(RequestFailed):
    """Only codes are quoted: a provider's own description can repeat what was sent to it."""

    def __init__(self, provider: Provider, reply: Mapping[str, Any], status: int = HTTPStatus.BAD_REQUEST) -> None:
        code = re.fullmatch("[a-z_]{1,40}", str(reply.get("error", "")))
        detail = re.match(r"AADSTS\d{1,9}", str(reply.get("error_description", "")))
        codes = ", ".join(found[0] for found in (code, detail) if found) or f"HTTP {status}"
        self.code = code[0] if code else ""
        is_passing = status >= 500 or status == 429 or self.code in ("temporarily_unavailable", "server_error")
        self.blames_client = not is_passing and self.code in _MEANINGS
        self.ends_grant = not is_passing and self.code in _NEEDS_THE_USER
        if is_passing:
            text = _("is not available just now (%(codes)s). Try again in a moment.") % {"codes": codes}
        elif self.blames_client:
            text = _("%(meanings)s (%(codes)s). An administrator can correct this under Connections.") % {
                "meanings": _(_MEANINGS[self.code]),
                "codes": codes,
            }
        else:
            text = _("refused the request (%(codes)s).") % {"codes": codes}
        super().__init__(f"{provider.title} {text}")


class Tokens(BaseModel):
    access_token: str = Field(min_length=1, pattern=_TOKEN, repr=False)
    refresh_token: str | None = Field(None, pattern=_TOKEN, repr=False)
    expires_in: int = Field(3600, ge=0, lt=10**9)
    scope: str | None = None

    @property
    def expires_at(self) -> datetime:
        """A little early, so that a token does not run out on its way."""
        return timezone.now() + timedelta(seconds=self.expires_in - min(60, self.expires_in / 2))


def tokens_in(provider: Provider, reply: Mapping[str, Any]) -> Tokens:
    try:
        return Tokens.model_validate(reply)
    except ValidationError:
        raise RequestFailed(
            _("%(title)s answered without a usable token. Try again in a moment.") % {"title": provider.title}
        ) from None


def ask(
    provider: Provider,
    url: str,
    form: Mapping[str, str] | None = None,
    *,
    headers: Mapping[str, str] = {},
    seconds: float = SECONDS,
) -> dict[str, Any]:
    """A GET, or a POST of the form's filled fields. A failure never counts as sent: no tool's action is in doubt."""
    body = None if form is None else urlencode({name: value for name, value in form.items() if value}).encode()
    sent = {"accept": "application/json"} | ({"content-type": "application/x-www-form-urlencoded"} if body else {})
    release_connection()
    try:
        response = services.request(
            "POST" if body else "GET",
            url,
            headers=sent,
            secret_headers=headers,
            content=body,
            seconds=seconds,
            max_bytes=2**20,
        )
    except RequestFailed as failure:
        raise RequestFailed(str(failure)) from None
    try:
        reply = load_json(response.body)
    except ValueError:
        reply = None
    reply = reply if isinstance(reply, dict) else {}
    if response.status != HTTPStatus.OK or "error" in reply:
        raise Refusal(provider, reply, response.status)
    return reply


def ask_for_tokens(
    provider: Provider, client: OAuthClient, form: Mapping[str, str], seconds: float = SECONDS
) -> dict[str, Any]:
    """Also keeps the administrator's page informed of whether the provider accepts the client."""
    form = {**form, "client_id": client.client_id, "client_secret": client.secret}
    row = OAuthClient.objects.filter(pk=client.pk)
    try:
        reply = ask(provider, provider.token_url.format(tenant=client.tenant), form, seconds=seconds)
    except Refusal as refusal:
        if refusal.blames_client:
            row.update(refusal=str(refusal))
        raise
    if client.refusal:
        row.update(refusal="")
    return reply
