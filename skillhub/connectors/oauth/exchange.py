"""The two legs of the authorisation code flow, done by social-auth. Import this on first use: it is heavy."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django.utils.module_loading import import_string
from django.utils.translation import gettext
from social_core.backends.oauth import BaseOAuth2PKCE
from social_core.exceptions import SocialAuthBaseException

from skillhub.connectors.models import ConsentRequest
from skillhub.connectors.oauth import endpoints
from skillhub.connectors.oauth.providers import Provider
from skillhub.connectors.oauth.strategy import Strategy
from skillhub.core import services
from skillhub.core.guarded import RequestFailed

CLOCK_LEEWAY_SECONDS = 300


def _settings(provider: Provider, consent: ConsentRequest) -> dict[str, Any]:
    tenant = consent.client.tenant
    return {name: value.format(tenant=tenant) for name, value in provider.backend_settings.items()} | {
        "KEY": consent.client.client_id,
        "AUTHORIZATION_URL": services.address(provider.authorize_url.format(tenant=tenant)),
        "AUTH_EXTRA_ARGUMENTS": dict(provider.consent_arguments),
        "SCOPE": provider.spelled(consent.scopes),
        "IGNORE_DEFAULT_SCOPE": True,
        "JWT_LEEWAY": CLOCK_LEEWAY_SECONDS,
    }


class _Connecting(BaseOAuth2PKCE[Any]):
    """Goes before a provider's backend, so that its requests use the guarded client and not `requests`."""

    ASSOCIATION_ONLY = True
    provider: Provider
    consent: ConsentRequest

    def authorization_url(self) -> str:
        # Some backends, such as GitLab's, would build their own and pass over the provider's.
        return str(self.setting("AUTHORIZATION_URL"))

    def process_error(self, data: Any, **_: Any) -> None:
        if "error" in data:
            raise endpoints.Refusal(self.provider, data)

    def auth_complete_params(self, state: str | None = None) -> Any:
        # Past Microsoft's backend, which demands a client assertion when there is no secret.
        return BaseOAuth2PKCE.auth_complete_params(self, state)  # type: ignore[no-untyped-call]

    def request_access_token(self, *_: Any, **options: Any) -> dict[str, Any]:
        return endpoints.ask_for_tokens(self.provider, self.consent.client, options["data"])

    def get_json(self, url: str, *_: Any, **options: Any) -> dict[str, Any]:
        return endpoints.ask(self.provider, url, headers=options.get("headers") or {})

    def user_data(self, access_token: str, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        if self.provider.userinfo_url:
            return self.get_json(self.provider.userinfo_url, headers={"authorization": f"Bearer {access_token}"})
        return super().user_data(access_token, *args, **kwargs)


@cache  # social-auth remembers a provider's signing keys by class.
def _backend_class(provider: Provider) -> type[_Connecting]:
    bases = _Connecting, import_string(f"social_core.backends.{provider.backend}"), BaseOAuth2PKCE
    return type(provider.title, bases, {"name": provider.name, "provider": provider})


def _backend(provider: Provider, consent: ConsentRequest, memory: dict[str, Any], query: Mapping[str, str]) -> Any:
    backend = _backend_class(provider)(Strategy(_settings(provider, consent), memory, query), consent.redirect_uri)
    backend.consent = consent
    return backend


def begin(provider: Provider, consent: ConsentRequest, memory: dict[str, Any]) -> tuple[str, str]:
    """The address of the consent page, and the state in it. `complete` needs what this leaves in `memory`."""
    backend = _backend(provider, consent, memory, {})
    backend.prepare_auth(consent.user)
    return backend.auth_url(), backend.get_association_state()


def complete(
    provider: Provider, consent: ConsentRequest, memory: dict[str, Any], query: Mapping[str, str]
) -> dict[str, Any]:
    """The tokens and the account's verified claims, in one dictionary."""
    try:
        return dict(_backend(provider, consent, memory, query).complete(user=consent.user))
    except SocialAuthBaseException as error:
        raise RequestFailed(
            gettext("%(title)s's answer could not be verified (%(code)s). Try again.")
            % {"title": provider.title, "code": error.code}
        ) from None
