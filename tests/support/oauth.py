"""Stand-ins for Google's and Microsoft's sign-in services, and ways to connect a user to them."""

import base64
import hashlib
import html
import re
import time
import uuid
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlencode

import httpx
import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.people import cookie
from tests.support.servers import LoopbackServer, passed


class Refused(Exception):
    def __init__(self, error, description, status=400):
        self.body, self.status = {"error": error, "error_description": description}, status


@dataclass
class Consent:
    account: str
    scopes: set
    query: dict = field(default_factory=dict)
    given_at: float = field(default_factory=time.time)
    is_revoked: bool = False


class Accounts(LoopbackServer):
    """What both providers do. `account` is whoever is signed in there."""

    identity = frozenset({"openid", "email", "profile"})
    client_id_ending = ""

    def __init__(self):
        self.client_id = f"{uuid.uuid4()}{self.client_id_ending}"
        self.client_secret = f"PLANTED-{self.provider}-secret-{uuid.uuid4().hex}"
        self.secrets, self.redirect_uris = [self.client_secret], set()
        self._asking, self._codes, self._access, self._refresh, self._consents = {}, {}, {}, {}, []
        super().__init__()
        self.service_urls = dict.fromkeys(self.origins, self.origin)
        self.reset()

    def reset(self):
        """Back to ordinary behaviour. What has been issued stays valid."""
        self.open_gates()
        self.account, self.lifetime, self.code_lifetime, self.is_public = "ada@example.org", 3600, 600, False
        self.asked, self.token_requests, self.revocations = [], [], []
        self.failures, self.held, self.reply_changes = deque(), None, {}
        self.punishes_reuse, self._used = False, set()

    def scopes_of(self, bearer):
        consent, expires_at = self._access.get(bearer.removeprefix("Bearer "), (None, 0))
        return consent.scopes - self.identity if expires_at > time.time() and not consent.is_revoked else None

    def expire_access_tokens(self):
        self._access.clear()

    def revoke_all(self):
        for consent in self._consents:
            consent.is_revoked = True

    def will_fail(self, status, error=None):
        """The next request for tokens or revocation. Without `error`, the body is a gateway's HTML."""
        page = web.Response(status=status, text="<h1>Sorry</h1>", content_type="text/html")
        self.failures.append(web.json_response({"error": error}, status=status) if error else page)

    def hold(self):
        """Requests for tokens wait, before they have any effect, until the test calls `set()`."""
        self.held = self.gate()
        return self.held

    @property
    def refreshes(self):
        return [form for form in self.token_requests if form.get("grant_type") == "refresh_token"]

    def consent(self, scopes, query=()):
        self._consents.append(Consent(self.account, set(scopes), dict(query)))
        return self._consents[-1]

    def issue(self, consent, *, with_refresh_token):
        reply = {"token_type": "Bearer", "access_token": self._secret("access"), "expires_in": self.lifetime}
        self._access[reply["access_token"]] = consent, time.time() + self.lifetime
        if with_refresh_token:
            reply["refresh_token"] = self._secret("refresh")
            self._refresh[reply["refresh_token"]] = consent
        return reply | {"scope": self.scope_reply(consent)}

    def subject(self, account):
        return str(uuid.uuid5(uuid.NAMESPACE_DNS, account))

    def _secret(self, kind):
        self.secrets.append(f"PLANTED-{self.provider}-{kind}-{uuid.uuid4().hex}")
        return self.secrets[-1]

    async def handle(self, request):
        routes = self.routes() | {"POST /consent": self._decide}
        for pattern, handler in routes.items():
            if re.fullmatch(pattern, f"{request.method} {request.path}"):
                try:
                    return await handler(request)
                except Refused as refused:
                    return web.json_response(refused.body, status=refused.status)
        raise web.HTTPNotFound

    async def _authorize(self, request):
        query = dict(request.query)
        self.asked.append(query)
        if query.get("client_id") != self.client_id:
            raise Refused("invalid_client", "No such client.", 401)
        if query.get("redirect_uri") not in self.redirect_uris:
            raise Refused("redirect_uri_mismatch", "That address is not registered.")
        if query.get("response_type") != "code" or not query.get("state"):
            raise Refused("invalid_request", "response_type and state are required.")
        if query.get("code_challenge_method") != "S256" or len(query.get("code_challenge", "")) != 43:
            raise Refused("invalid_request", "PKCE is required.")
        self.check_consent_arguments(query)
        ticket, scopes = uuid.uuid4().hex, self._scopes_in(query.get("scope", ""))
        self._asking[ticket] = query
        boxes = "".join(
            f'<p><label><input type="checkbox" name="scope" value="{scope}" checked>{scope}</label></p>'
            for scope in sorted(scopes - self.identity)
        )
        page = f"""<!doctype html><title>Consent</title><h1>Skillhub wants access to {html.escape(self.account)}</h1>
            <form method="post" action="/consent"><input type="hidden" name="ticket" value="{ticket}">{boxes}
            <button name="answer" value="allow">Allow</button> <button name="answer" value="cancel">Cancel</button>
            </form>"""
        return web.Response(text=page, content_type="text/html")

    def _scopes_in(self, text):
        scopes = {self.short(each) for each in text.split(" ")}
        if not scopes <= self.known | self.identity:
            raise Refused("invalid_scope", "Some of the scopes are not valid.")
        return scopes

    async def _decide(self, request):
        form = await request.post()
        query = self._asking.pop(form["ticket"])
        answer = {"error": "access_denied"}
        if form["answer"] == "allow":
            scopes = self._scopes_in(query["scope"]) & (self.identity | set(form.getall("scope", [])))
            answer = {"code": self._secret("code")}
            self._codes[answer["code"]] = self.consent(scopes, query)
        raise web.HTTPFound(f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}")

    async def _form(self, request):
        if request.content_type != "application/x-www-form-urlencoded" or request.query:
            raise Refused("invalid_request", "The parameters belong in a form.")
        return dict(await request.post())

    async def _token(self, request):
        form = await self._form(request)
        self.token_requests.append(form)
        if self.held:
            await passed(self.held)
        if self.failures:
            return self.failures.popleft()
        secret = None if self.is_public else self.client_secret
        if (form.get("client_id"), form.get("client_secret")) != (self.client_id, secret) or "client_assertion" in form:
            raise Refused("invalid_client", f"{self.bad_secret} {form.get('client_secret')}", 401)
        exchange = {"authorization_code": self._redeem, "refresh_token": self._renew}.get(form.get("grant_type"))
        if not exchange:
            raise Refused("unsupported_grant_type", "No such grant type.")
        reply = exchange(form) | self.reply_changes
        return web.json_response({name: value for name, value in reply.items() if value is not None})

    def _redeem(self, form):
        consent = self._codes.pop(form.get("code"), None)
        if not consent or time.time() - consent.given_at >= self.code_lifetime:
            raise Refused("invalid_grant", "The code is unknown, used or expired.")
        if form.get("redirect_uri") != consent.query["redirect_uri"]:
            raise Refused("invalid_grant", "The redirect address is not that of the first leg.")
        verifier = form.get("code_verifier", "")
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        if not re.fullmatch(r"[\w.~-]{43,128}", verifier) or challenge != consent.query["code_challenge"]:
            raise Refused("invalid_grant", "The code verifier does not match.")
        self.secrets.append(verifier)
        return self.first_tokens(consent, form)

    def _renew(self, form):
        token = form.get("refresh_token")
        consent = self._refresh.get(token)
        if consent and self.punishes_reuse and token in self._used:
            consent.is_revoked = True
        if not consent or consent.is_revoked:
            raise Refused("invalid_grant", "The token has expired or been revoked.")
        self._used.add(token)
        return self.later_tokens(consent, form)


class GoogleAccounts(Accounts):
    provider, bad_secret = "google", "Unauthorized"
    client_id_ending = ".apps.googleusercontent.com"
    origins = ("https://accounts.google.com", "https://oauth2.googleapis.com", "https://openidconnect.googleapis.com")
    prefix = "https://www.googleapis.com/auth/"
    known = frozenset({"calendar", "calendar.events", "calendar.events.readonly", "calendar.freebusy"})

    def routes(self):
        return {
            "GET /o/oauth2/v2/auth": self._authorize,
            "POST /token": self._token,
            "POST /revoke": self._revoke,
            "GET /v1/userinfo": self._userinfo,
        }

    def short(self, scope):
        """Only the identity scopes may go without the prefix."""
        return scope.removeprefix(self.prefix) if scope.startswith(self.prefix) or scope in self.identity else None

    def check_consent_arguments(self, query):
        if not set(query.get("prompt", "").split()) <= {"consent", "select_account"}:
            raise Refused("invalid_request", "No such prompt.")

    def scope_reply(self, consent):
        spellings = {"openid": "openid", "email": f"{self.prefix}userinfo.email"}
        return " ".join(spellings.get(scope, self.prefix + scope) for scope in consent.scopes)

    def first_tokens(self, consent, form):
        is_first = [each for each in self._consents if each.account == consent.account] == [consent]
        was_asked = is_first or "consent" in consent.query.get("prompt", "").split()
        return self.issue(consent, with_refresh_token=was_asked and consent.query.get("access_type") == "offline")

    def later_tokens(self, consent, form):
        return self.issue(consent, with_refresh_token=False)

    async def _userinfo(self, request):
        bearer = request.headers.get("Authorization", "")
        if self.scopes_of(bearer) is None:
            raise Refused("invalid_request", "Invalid Credentials", 401)
        consent, _ = self._access[bearer.removeprefix("Bearer ")]
        address = {"email": consent.account, "email_verified": True} if "email" in consent.scopes else {}
        return web.json_response({"sub": self.subject(consent.account)} | address)

    async def _revoke(self, request):
        """One token ends everything that its account has granted to the project."""
        token = (await self._form(request)).get("token")
        if self.failures:
            return self.failures.popleft()
        consent = self._refresh.get(token) or self._access.get(token, [None])[0]
        if not consent or consent.is_revoked:
            raise Refused("invalid_token", "Token expired or revoked")
        self.revocations.append(consent.account)
        for each in self._consents:
            each.is_revoked |= each.account == consent.account
        return web.json_response({})


class MicrosoftAccounts(Accounts):
    provider, bad_secret = "microsoft", "AADSTS7000215: Invalid client secret provided."
    origins = ("https://login.microsoftonline.com",)
    prefix = "https://graph.microsoft.com/"
    identity = Accounts.identity | {"offline_access"}
    known = frozenset({"Calendars.Read", "Calendars.ReadWrite", "Mail.Read", "Mail.ReadWrite", "Mail.Send"})
    tenant_id = "7b1f3c52-0a4e-4d0b-9c57-3e8a6f21d904"

    def __init__(self):
        self._key, self._key_id = rsa.generate_private_key(65537, 2048), uuid.uuid4().hex
        super().__init__()

    def reset(self):
        super().reset()
        self.claim_changes = {}

    def routes(self):
        tenant = f"/(common|organizations|{self.tenant_id})"
        return {
            f"GET {tenant}/oauth2/v2.0/authorize": self._authorize,
            f"POST {tenant}/oauth2/v2.0/token": self._token,
            f"GET {tenant}/v2.0/.well-known/openid-configuration": self._configuration,
            f"GET {tenant}/discovery/v2.0/keys": self._keys,
        }

    def short(self, scope):
        return scope.removeprefix(self.prefix)

    def subject(self, account):
        return f"{self.tenant_id} {super().subject(account)}"

    def check_consent_arguments(self, query):
        if query.get("prompt", "login") not in ("login", "consent", "select_account"):
            raise Refused("invalid_request", "AADSTS90023: Unsupported 'prompt' value.")

    def scope_reply(self, consent):
        """In the least convenient of the spellings that Microsoft uses."""
        graph = [quote(self.prefix + scope.lower(), safe="") for scope in consent.scopes - self.identity]
        return " ".join([*graph, *(consent.scopes & Accounts.identity)])

    def first_tokens(self, consent, form):
        if not self._scopes_in(form.get("scope", "openid")) <= consent.scopes:
            raise Refused("consent_required", "AADSTS65001: The user has not consented to these scopes.")
        now, (tenant, person) = int(time.time()), self.subject(consent.account).split()
        claims = {"aud": self.client_id, "iss": self._issuer(tenant), "iat": now, "nbf": now, "exp": now + 3600}
        claims |= {"tid": tenant, "sub": person[::-1], "ver": "2.0"}
        if "profile" in consent.scopes:
            claims |= {"oid": person, "preferred_username": consent.account}
        self.secrets.append(jwt.encode(claims | self.claim_changes, self._key, "RS256", {"kid": self._key_id}))
        return {"id_token": self.secrets[-1]} | self.issue(
            consent, with_refresh_token="offline_access" in consent.scopes
        )

    def later_tokens(self, consent, form):
        if not self._scopes_in(form.get("scope", "openid")) <= consent.scopes | self.identity:
            raise Refused("invalid_grant", "AADSTS65001: The user has not consented to these scopes.")
        return self.issue(consent, with_refresh_token=True)

    def _issuer(self, tenant):
        return f"{self.origins[0]}/{tenant}/v2.0"

    async def _configuration(self, request):
        tenant = request.path.split("/")[1]
        issuer = self._issuer(tenant if tenant == self.tenant_id else "{tenantid}")
        return web.json_response({"issuer": issuer, "jwks_uri": f"{self.origins[0]}/{tenant}/discovery/v2.0/keys"})

    async def _keys(self, request):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"kid": self._key_id, "issuer": self._issuer("{tenantid}")}]})


def service_urls_variable(*service_urls):
    """The value of SKILLHUB_SERVICE_URLS for these dictionaries."""
    return ",".join(f"{real}={stand_in}" for each in service_urls for real, stand_in in each.items())


def register(accounts):
    """What the administrator's page would store, for tests in this process."""
    from skillhub.connectors.models import OAuthClient

    tenant = "common" if accounts.provider == "microsoft" else ""
    values = {"client_id": accounts.client_id, "secret": accounts.client_secret, "tenant": tenant}
    return OAuthClient.objects.update_or_create(provider=accounts.provider, defaults=values)[0]


def grant(user, accounts, scopes):
    """Stores a working grant, for tests in this process."""
    from skillhub.connectors.models import Grant
    from skillhub.connectors.oauth.providers import PROVIDERS

    tokens = accounts.issue(accounts.consent(scopes), with_refresh_token=True)
    values = {
        "issued_to": accounts.client_id,
        "subject": accounts.subject(accounts.account),
        "account": accounts.account,
        "scopes": sorted(PROVIDERS[accounts.provider].widened(scopes)),
        "access_token": tokens["access_token"],
        "refresh_token": tokens["refresh_token"],
        "expires_at": datetime.now(UTC) + timedelta(seconds=accounts.lifetime),
        "has_ended": False,
    }
    return Grant.objects.update_or_create(user=user, client=register(accounts), defaults=values)[0]


def answer(consent_url, *, answer="allow", untick=()):
    """What a user does on the consent page. Returns the address that the provider sends them back to."""
    page = httpx.get(consent_url, verify=False, timeout=30)
    assert page.status_code == 200, page.text
    scopes = [scope for scope in re.findall('name="scope" value="(.*?)"', page.text) if scope not in untick]
    form = {"ticket": re.search('name="ticket" value="(.*?)"', page.text)[1], "scope": scopes, "answer": answer}
    return httpx.post(page.url.join("/consent"), data=form, verify=False, timeout=30).headers["location"]


def set_up(admin, accounts):
    """Follows the administrator's page of a running Skillhub."""
    path = f"/connections/{accounts.provider}/setup"
    accounts.redirect_uris.add(re.search('id="redirect-address">(.*?)<', admin.pages.get(path).text)[1])
    reply = admin.submit(path, client_id=accounts.client_id, secret=accounts.client_secret, tenant="common")
    assert "HX-Redirect" in reply.headers, reply.text


def connect(person, accounts, path=None, **choices):
    """Connects every feature, or those of a Need's `path`. Returns the reply to the callback."""
    path = path or f"/connections/{accounts.provider}/connect?also=calendar&also=mail"
    headers = {"X-CSRFToken": cookie(person.pages, "csrf").value, "HX-Request": "true"}
    started = person.pages.post(path, headers=headers)
    assert "HX-Redirect" in started.headers, started.text
    return person.pages.get(answer(started.headers["HX-Redirect"], **choices))
