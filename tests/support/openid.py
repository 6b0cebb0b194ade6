"""A real OpenID provider (the npm package oidc-provider), and Google's and Microsoft's stand-ins for signing in."""

import fcntl
import json
import shutil
import subprocess
import time
import uuid
from pathlib import Path

import httpx
import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support.oauth import GoogleAccounts, MicrosoftAccounts
from tests.support.processes import program

SOURCE = Path(__file__).parent / "oidc"
INSTALLED = Path(__file__).parents[2] / ".cache" / "oidc"


def _installed_server():
    npm = program("npm")
    INSTALLED.mkdir(parents=True, exist_ok=True)
    with (INSTALLED / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        wanted, done = [(SOURCE / name).read_text() for name in ("package.json", "server.js")], INSTALLED / "done"
        if not done.exists() or json.loads(done.read_text()) != wanted:
            shutil.copytree(SOURCE, INSTALLED, dirs_exist_ok=True)
            options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
            subprocess.run([npm, "install", *options], cwd=INSTALLED, check=True, timeout=300)
            done.write_text(json.dumps(wanted))
    return INSTALLED / "server.js"


class OpenIdServer:
    """Its clients are `skillhub`, and `elliptic`, whose ID tokens are signed with ES256."""

    secret = "PLANTED+secret/with:%signs="

    def __init__(self, *redirect_uris):
        common = {"client_secret": self.secret, "redirect_uris": redirect_uris}
        clients = [
            common | {"client_id": "skillhub"},
            common | {"client_id": "elliptic", "id_token_signed_response_alg": "ES256"},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([program("node"), _installed_server()], **pipes)
        print(json.dumps(clients), file=self.process.stdin, flush=True)
        self.issuer = self.process.stdout.readline().strip()
        assert self.issuer.startswith("http://127.0.0.1:")

    def answer(self, url, **form):
        """Fills in its page in a new browser. Returns the address that it sends the browser back to."""
        with httpx.Client(base_url=self.issuer, verify=False, trust_env=False, timeout=30) as browser:
            page = browser.get(url).headers["location"]
            assert "/interaction/" in page, page
            return browser.get(browser.post(page, data=form).headers["location"]).headers["location"]

    def close(self):
        self.process.communicate()


class GoogleSignIn(GoogleAccounts):
    origins = (*GoogleAccounts.origins, "https://www.googleapis.com")

    def __init__(self):
        self.rotate_key()
        super().__init__()

    def rotate_key(self, algorithm="RS256", *, names_it=True):
        key = ec.generate_private_key(ec.SECP256R1()) if algorithm == "ES256" else rsa.generate_private_key(65537, 2048)
        self.key, self._key_id, self._algorithm = key, uuid.uuid4().hex, algorithm
        self._published = jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
        self._published |= {"alg": algorithm} if names_it else {}

    def reset(self):
        super().reset()
        self.claim_changes = {}
        self.configuration = {
            "issuer": "https://accounts.google.com",
            "authorization_endpoint": "https://accounts.google.com/o/oauth2/v2/auth",
            "token_endpoint": "https://oauth2.googleapis.com/token",
            "userinfo_endpoint": "https://openidconnect.googleapis.com/v1/userinfo",
            "jwks_uri": "https://www.googleapis.com/oauth2/v3/certs",
            "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic"],
            "code_challenge_methods_supported": ["plain", "S256"],
        }

    def routes(self):
        return super().routes() | {
            "GET /.well-known/openid-configuration": self._configuration,
            "GET /oauth2/v3/certs": self._keys,
        }

    async def _configuration(self, request):
        return web.json_response(self.configuration)

    async def _keys(self, request):
        return web.json_response({"keys": [self._published | {"kid": self._key_id, "use": "sig"}]})

    def first_tokens(self, consent, form):
        now, domain = int(time.time()), consent.account.partition("@")[2]
        claims = {"iss": self.origins[0], "aud": self.client_id, "azp": self.client_id, "iat": now, "exp": now + 3600}
        claims |= {"sub": self.subject(consent.account), "email": consent.account, "email_verified": True}
        claims |= {"nonce": consent.query.get("nonce"), "hd": None if domain == "gmail.com" else domain}
        claims = {name: value for name, value in (claims | self.claim_changes).items() if value is not None}
        self.secrets.append(jwt.encode(claims, self.key, self._algorithm, {"kid": self._key_id}))
        return {"id_token": self.secrets[-1]} | super().first_tokens(consent, form)


class MicrosoftSignIn(MicrosoftAccounts):
    def reset(self):
        super().reset()
        self.key_issuer = "{tenantid}"

    def first_tokens(self, consent, form):
        changes = self.claim_changes
        self.claim_changes = {"nonce": consent.query.get("nonce")} | changes
        reply = super().first_tokens(consent, form)
        self.claim_changes = changes
        return reply

    async def _configuration(self, request):
        endpoints = f"{self.origins[0]}/{request.path.split('/')[1]}/oauth2/v2.0"
        more = {
            "authorization_endpoint": f"{endpoints}/authorize",
            "token_endpoint": f"{endpoints}/token",
            "token_endpoint_auth_methods_supported": ["client_secret_post", "private_key_jwt", "client_secret_basic"],
        }
        return web.json_response(json.loads((await super()._configuration(request)).text) | more)

    async def _keys(self, request):
        (key,) = json.loads((await super()._keys(request)).text)["keys"]
        return web.json_response({"keys": [key | {"issuer": self._issuer(self.key_issuer)}]})
