"""Requests to a provider, through the guarded client."""

import re
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.core import guarded, services
from skillhub.core.database import release_connection
from skillhub.core.text import load_json

_MEANINGS = {
    "access_denied": gettext_lazy("The sign-in was cancelled, or the provider did not allow it. Nothing has changed."),
    "invalid_client": gettext_lazy(
        "The provider does not accept Skillhub's client ID or secret. Tell an administrator."
    ),
}


def refusal(reply: Mapping[str, Any], status: str = "") -> ValidationError:
    """Only the code is quoted: a description can repeat the secret, or be written by whoever made the link."""
    code = re.fullmatch("[a-z_]{1,40}", str(reply.get("error", "")))
    name = code[0] if code else ""
    cause = ", ".join(filter(None, (status, name))) or _("no reason given")
    return ValidationError(_MEANINGS.get(name, _("The provider refused the request (%(cause)s).") % {"cause": cause}))


def ask(issuer: str, url: str, form: Mapping[str, str] | None = None, authorization: str = "") -> dict[str, Any]:
    """An administrator chose the issuer's host, so it may be private. Other hosts that it names may not."""
    release_connection()
    try:
        response = guarded.request(
            "POST" if form else "GET",
            services.address(url),
            internal_hosts=[
                *settings.INTERNAL_HOSTS,
                *(urlsplit(each).netloc for each in (issuer, *settings.SERVICE_URLS.values())),
            ],
            headers={"content-type": "application/x-www-form-urlencoded"} if form else {"accept": "application/json"},
            secret_headers={"authorization": authorization} if authorization else {},
            content=urlencode(form).encode() if form else None,
            seconds=10,
            max_bytes=2**20,
        )
    except guarded.RequestFailed as failure:
        raise ValidationError(str(failure)) from None
    reply = None
    with suppress(ValueError):
        reply = load_json(response.body)
    if response.status != HTTPStatus.OK:
        raise refusal(reply if isinstance(reply, dict) else {}, f"HTTP {response.status}")
    if not isinstance(reply, dict):
        raise ValidationError(_("The provider's answer is not a JSON object."))
    return reply
