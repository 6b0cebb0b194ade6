"""The services that people can connect. Pages, routes, consent and refresh all follow from an entry in PROVIDERS."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, pgettext

from skillhub.connectors.oauth import redirects

GUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


@dataclass(frozen=True)
class Feature:
    """Scopes that a user chooses together."""

    name: str
    title: str
    scopes: tuple[str, ...]


def features_in_words(features: Iterable[Feature]) -> str:
    return pgettext("between two services", " and ").join(_(feature.title).lower() for feature in features)


@dataclass(frozen=True)
class Scope:
    words: str = ""
    includes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Provider:
    name: str
    title: str
    backend: str  # A class in social_core.backends.
    authorize_url: str  # This and the other addresses may hold {tenant}.
    token_url: str
    api_origin: str  # The only place that an access token is sent, once the account is known.
    identity_scopes: tuple[str, ...]
    subject_claims: tuple[str, ...]
    scope_prefix: str
    scopes: Mapping[str, Scope]
    features: tuple[Feature, ...]
    consent_arguments: Mapping[str, str]
    redirect_warning: Callable[[str], str]
    console_url: str  # Where the administrator registers Skillhub.
    steps: tuple[str, ...]
    client_id_pattern: str
    client_id_example: str
    consent_pages: Mapping[str, str]  # Where a user withdraws consent, by the link's text.
    userinfo_url: str = ""  # Without one, the backend reads the account from the signed ID token.
    revoke_url: str = ""
    default_tenant: str = ""
    allows_public_client: bool = False
    repeats_scopes: bool = False  # Whether a refresh names the scopes again.
    backend_settings: Mapping[str, str] = field(default_factory=dict)

    def path(self, page: str) -> str:
        """Not `reverse`, which would load every view into a worker."""
        return f"/connections/{self.name}/{page}"

    @property
    def purpose(self) -> str:
        return features_in_words(self.features)

    def widened(self, scopes: Iterable[str]) -> set[str]:
        """The scopes, and all that they include."""
        return {each for scope in scopes for each in (scope, *self.widened(self.scopes.get(scope, Scope()).includes))}

    def features_for(self, scopes: Collection[str]) -> list[Feature]:
        return [feature for feature in self.features if not self.widened(feature.scopes).isdisjoint(scopes)]

    def widest(self, scopes: Collection[str]) -> list[str]:
        included = self.widened(each for scope in scopes for each in self.scopes[scope].includes)
        return [scope for scope in self.scopes if scope in scopes and scope not in included]

    def in_words(self, scopes: Iterable[str]) -> list[str]:
        return [_(self.scopes[scope].words) for scope in scopes]

    def scopes_of(self, features: Collection[str]) -> set[str]:
        return {scope for feature in self.features if feature.name in features for scope in feature.scopes}

    def spelled(self, scopes: Collection[str]) -> list[str]:
        """What to put in a request for these scopes."""
        return [*self.identity_scopes, *(self.scope_prefix + scope for scope in self.widest(scopes))]

    def granted(self, asked: Iterable[str], reply: str | None) -> list[str]:
        """Never more than was asked for: Microsoft adds all that the user ever allowed, even what they now left out."""
        if reply is None:
            return sorted(self.widened(asked))
        named = {each.removeprefix(self.scope_prefix) for each in unquote(reply).lower().split()}
        return sorted(self.widened(asked) & self.widened(scope for scope in self.scopes if scope.lower() in named))


GOOGLE = Provider(
    name="google",
    title="Google",
    backend="google.GoogleOAuth2",
    authorize_url="https://accounts.google.com/o/oauth2/v2/auth",
    token_url="https://oauth2.googleapis.com/token",
    revoke_url="https://oauth2.googleapis.com/revoke",
    userinfo_url="https://openidconnect.googleapis.com/v1/userinfo",
    api_origin="https://www.googleapis.com",
    identity_scopes=("openid", "email"),
    subject_claims=("sub",),
    scope_prefix="https://www.googleapis.com/auth/",
    scopes={
        "calendar": Scope(includes=("calendar.events",)),
        "calendar.events": Scope(gettext_noop("See, add, change and delete events"), ("calendar.events.readonly",)),
        "calendar.events.readonly": Scope(gettext_noop("See events")),
    },
    features=(Feature("calendar", gettext_noop("Calendar"), ("calendar.events",)),),
    # Without both, Google gives a refresh token only at an account's very first consent.
    consent_arguments={"access_type": "offline", "prompt": "consent select_account"},
    redirect_warning=redirects.google,
    console_url="https://console.cloud.google.com/auth/clients",
    steps=(
        gettext_noop("Choose or create a project, and enable the Google Calendar API in its API library."),
        gettext_noop(
            "Fill in the consent screen. Choose the audience Internal if you have Google Workspace. "
            "Otherwise choose External and publish the app: while it is in Testing, Google ends every "
            "connection after seven days."
        ),
        gettext_noop("Under Data access, add the scopes listed below."),
        gettext_noop(
            "Create a client of the type Web application, with the redirect address above as an authorised "
            "redirect URI."
        ),
        gettext_noop("Copy its client ID and client secret into this page."),
    ),
    client_id_pattern=r"[\w-]+\.apps\.googleusercontent\.com",
    client_id_example="1234-abcd.apps.googleusercontent.com",
    consent_pages={gettext_noop("Your Google account's connections"): "https://myaccount.google.com/connections"},
)

_ENTRA = "https://login.microsoftonline.com/{tenant}"
MICROSOFT = Provider(
    name="microsoft",
    title="Microsoft",
    backend="azuread.AzureADOAuth2V2",
    authorize_url=f"{_ENTRA}/oauth2/v2.0/authorize",
    token_url=f"{_ENTRA}/oauth2/v2.0/token",
    backend_settings={"OPENID_CONFIGURATION_URL": f"{_ENTRA}/v2.0/.well-known/openid-configuration"},
    api_origin="https://graph.microsoft.com",
    identity_scopes=("openid", "profile", "email", "offline_access"),
    subject_claims=("tid", "oid"),
    scope_prefix="https://graph.microsoft.com/",
    scopes={
        "Calendars.ReadWrite": Scope(gettext_noop("See, add, change and delete events"), ("Calendars.Read",)),
        "Calendars.Read": Scope(gettext_noop("See events")),
        "Mail.ReadWrite": Scope(gettext_noop("Read and change mail, and write drafts"), ("Mail.Read",)),
        "Mail.Read": Scope(gettext_noop("Read mail")),
        "Mail.Send": Scope(gettext_noop("Send mail as you")),
    },
    features=(
        Feature("calendar", gettext_noop("Calendar"), ("Calendars.ReadWrite",)),
        Feature("mail", gettext_noop("Mail"), ("Mail.ReadWrite", "Mail.Send")),
    ),
    consent_arguments={"prompt": "select_account"},
    redirect_warning=redirects.microsoft,
    console_url="https://entra.microsoft.com/",
    steps=(
        gettext_noop("Under App registrations, add a registration and choose which accounts may use it."),
        gettext_noop(
            "Under Authentication, add the redirect address above to the platform Web. For a public client,"
            " which has no secret, add it to Mobile and desktop applications instead. Single-page "
            "application does not work."
        ),
        gettext_noop(
            "Under API permissions, add the scopes listed below as delegated permissions of Microsoft "
            "Graph. If people in your organisation may not consent for themselves, grant admin consent "
            "there too."
        ),
        gettext_noop(
            "Unless it is a public client, make a secret under Certificates & secrets, and note the day "
            "that it expires."
        ),
        gettext_noop("Copy the application (client) ID and the secret's Value, not its Secret ID, into this page."),
    ),
    client_id_pattern=GUID,
    client_id_example="00001111-aaaa-2222-bbbb-3333cccc4444",
    consent_pages={
        gettext_noop("Work or school account"): "https://myapps.microsoft.com/",
        gettext_noop("Personal account"): "https://account.live.com/consent/Manage",
    },
    default_tenant="common",
    allows_public_client=True,
    repeats_scopes=True,
)

PROVIDERS = {provider.name: provider for provider in (GOOGLE, MICROSOFT)}
