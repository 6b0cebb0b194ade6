"""Reads and checks a provider's OpenID configuration."""

from typing import Any
from urllib.parse import urlsplit

import pydantic
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from skillhub.core import guarded
from skillhub.signin.oidc import transport

WELL_KNOWN = "/.well-known/openid-configuration"
# Never "none", and no HS256, whose key is the client's own secret.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512"]


class _Configuration(pydantic.BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    response_types_supported: list[str] = ["code"]
    code_challenge_methods_supported: list[str] = ["S256"]  # Microsoft has PKCE and does not say so.
    id_token_signing_alg_values_supported: list[str] = ["RS256"]
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


def _check_address(url: str) -> None:
    origin = urlsplit(guarded.origin(url))
    if origin.scheme != "https" and origin.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ValidationError(_('"%(url)s" is not an https address. Only localhost may use http.') % {"url": url[:100]})


def _check_abilities(found: _Configuration) -> None:
    needs = {
        _("the authorisation code flow"): (["code"], found.response_types_supported),
        _("PKCE with S256"): (["S256"], found.code_challenge_methods_supported),
        _("ID tokens signed with RSA or ECDSA"): (ALGORITHMS, found.id_token_signing_alg_values_supported),
        _("client secrets"): (
            ["client_secret_basic", "client_secret_post"],
            found.token_endpoint_auth_methods_supported,
        ),
    }
    if lacking := [what for what, (any_of, offered) in needs.items() if set(any_of).isdisjoint(offered)]:
        raise ValidationError(
            _("This provider does not offer %(abilities)s, which Skillhub needs.")
            % {"abilities": pgettext("list", " or ").join(lacking)}
        )


def discover(issuer: str, *, is_alias: bool = False) -> dict[str, Any]:
    """`is_alias`: Microsoft's `common`, or a tenant's domain, answers under another issuer's name."""
    issuer = issuer.rstrip("/").removesuffix(WELL_KNOWN)
    _check_address(issuer)
    try:
        found = _Configuration.model_validate(transport.ask(issuer, issuer + WELL_KNOWN))
    except ValidationError as error:
        raise ValidationError(
            _("%(issuer)s%(path)s could not be read. %(message)s")
            % {"issuer": issuer, "path": WELL_KNOWN, "message": error.message}
        ) from None
    except pydantic.ValidationError as error:
        raise ValidationError(
            _("%(issuer)s%(path)s has no usable %(field)s.")
            % {"issuer": issuer, "path": WELL_KNOWN, "field": error.errors()[0]["loc"][0]}
        ) from None
    if found.issuer.rstrip("/") != issuer and not is_alias:
        raise ValidationError(
            _('The provider there calls itself "%(issuer)s". Use that as the issuer.') % {"issuer": found.issuer[:200]}
        )
    for url in (found.authorization_endpoint, found.token_endpoint, found.jwks_uri, found.userinfo_endpoint or issuer):
        _check_address(url)
    _check_abilities(found)
    return found.model_dump(exclude_none=True)
