"""The two legs of OpenID Connect, done by social-auth. Import this on first use: it is heavy."""

import base64
import json
import secrets
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

import jwt
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from social_core.backends.open_id_connect import OpenIdConnectAuth
from social_core.exceptions import SocialAuthBaseException

from skillhub.connectors.oauth.strategy import Strategy
from skillhub.core import services
from skillhub.signin.models import Provider, Visit
from skillhub.signin.oidc import transport
from skillhub.signin.oidc.discovery import ALGORITHMS

# social-auth would make the state and the nonce single-use with tables of its own. A `Visit` does that here.
_NO_STORAGE = SimpleNamespace(nonce=SimpleNamespace(use=lambda *_: True, consume=lambda *_: True))


class _Backend(OpenIdConnectAuth[Any]):
    DEFAULT_USE_PKCE = True
    JWT_ALGORITHMS = ALGORITHMS
    JWT_LEEWAY = 300

    def __init__(self, visit: Visit, query: Mapping[str, str]) -> None:
        self.visit, self.provider = visit, visit.provider
        settings = {"KEY": self.provider.client_id, "SECRET": self.provider.secret}
        super().__init__(Strategy(settings, json.loads(visit.memory or "{}"), query, _NO_STORAGE), visit.redirect_uri)

    def oidc_config(self) -> Any:
        return self.provider.configuration

    def authorization_url(self) -> str:
        return services.address(super().authorization_url())

    def get_and_store_nonce(self, url: str, state: str) -> str:
        return secrets.token_urlsafe(32)

    def get_nonce(self, nonce: str) -> Any:
        return SimpleNamespace(id=None, assoc_type=self.visit.state)

    def remove_nonce(self, nonce_id: None) -> None:
        pass

    def process_error(self, data: Any, **_: Any) -> None:
        if "error" in data:
            raise transport.refusal(data)

    def get_json(self, url: str, *_: Any, **options: Any) -> dict[str, Any]:
        # RFC 6749 has both parts percent-encoded first.
        pair = ":".join(quote(part, safe="") for part in options.get("auth") or ())
        basic = f"Basic {base64.b64encode(pair.encode()).decode()}" if pair else ""
        return transport.ask(self.provider.issuer, url, options.get("data"), basic)

    def get_remote_jwks_keys(self, uri: str | None = None) -> list[dict[str, Any]]:
        keys = self.get_json(uri or self.jwks_uri()).get("keys")
        return [key for key in keys if isinstance(key, dict)] if isinstance(keys, list) else []

    def find_valid_key(self, id_token: str) -> Any:
        named = jwt.get_unverified_header(id_token).get("alg")
        self.algorithm = str(named) if named in ALGORITHMS else ALGORITHMS[0]
        return super().find_valid_key(id_token)  # type: ignore[no-untyped-call]

    def get_jwks_keys(self) -> list[dict[str, Any]]:
        """A key need not name its algorithm (RFC 7517), and social-auth would then take any for RS256."""
        kind = "EC" if self.algorithm.startswith("ES") else "RSA"
        return [{"alg": self.algorithm} | key for key in super().get_jwks_keys() if key.get("kty") == kind]

    def validate_temporal_claims(self, id_token: dict[str, Any]) -> None:
        # PyJWT has checked `nbf`. social-auth's own check allows no second of difference between the clocks.
        super().validate_temporal_claims(id_token | {"nbf": 0})

    def do_auth(self, access_token: str, *_args: Any, **_options: Any) -> Any:
        """The claims. No pipeline runs: its steps would store the tokens, and admit anyone."""
        claims = self.id_token or {}
        if "email_verified" in claims or not (url := self.oidc_config().get("userinfo_endpoint")):
            return claims
        more = transport.ask(self.provider.issuer, url, authorization=f"Bearer {access_token}")
        if more.get("sub") != claims["sub"]:
            raise ValidationError(_("The provider described another person than the one who signed in."))
        # An address and its mark come from one source.
        return claims | {name: more.get(name) for name in ("email", "email_verified", "name") if "email" in more}


class _Branded(_Backend):
    PROMPT = "select_account"
    TOKEN_ENDPOINT_AUTH_METHOD = "client_secret_post"

    def do_auth(self, access_token: str, *_args: Any, **_options: Any) -> Any:
        return self.id_token


class _Google(_Branded):
    def id_token_issuer(self) -> Any:
        return [self.provider.issuer, self.provider.issuer.removeprefix("https://")]


class _Microsoft(_Branded):
    """Under `common` and `organizations`, the issuer and each key's issuer are patterns for the token's tenant."""

    def find_valid_key(self, id_token: str) -> Any:
        self.tenant = str(jwt.decode(id_token, options={"verify_signature": False}).get("tid"))
        key = super().find_valid_key(id_token)
        signs_for = key and key.get("issuer", self.provider.issuer).replace("{tenantid}", self.tenant)
        return key if signs_for == self.id_token_issuer() else None

    def id_token_issuer(self) -> str:
        return self.provider.issuer.replace("{tenantid}", self.tenant)


def _backend_class(provider: Provider) -> type[_Backend]:
    return {"google": _Google, "microsoft": _Microsoft}.get(provider.name, _Backend)


def begin(visit: Visit) -> str:
    """The address of the provider's page. Fills in the visit's state and memory."""
    backend: Any = _backend_class(visit.provider)(visit, {})
    address = str(backend.auth_url())
    visit.state, visit.memory = parse_qs(urlsplit(address).query)["state"][0], json.dumps(backend.strategy.session)
    return address


def complete(visit: Visit, query: Mapping[str, str]) -> dict[str, Any]:
    """The verified claims. The tokens are dropped here."""
    try:
        claims: Any = _backend_class(visit.provider)(visit, query).complete()
    except SocialAuthBaseException as error:
        raise ValidationError(
            _("The provider's answer could not be verified (%(code)s).") % {"code": error.code}
        ) from None
    return dict(claims)
