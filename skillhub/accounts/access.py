import hashlib
from types import SimpleNamespace
from typing import cast

from django.contrib import auth
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django_htmx.middleware import HtmxDetails

from skillhub.accounts.backends import SessionStore
from skillhub.accounts.models import ApiToken, Instance, User


class UserRequest(HttpRequest):
    """A request that `SignInRequired` has let through."""

    user: User
    htmx: HtmxDetails


def needs_administrator() -> bool:
    return Instance.objects.filter(has_administrator=False).exists()


def setup_code() -> str:
    """Printed on the server's console only. It comes from the secret key, so every process agrees on it."""
    return salted_hmac("skillhub.setup", "code", algorithm="sha256").hexdigest()[:20]


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def live_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.filter(digest=token_digest(secret), user__is_active=True).select_related("user").first()
    return token if token and not token.has_expired else None


def user_of_session(session_key: str | None) -> User | None:
    """Who is signed in now. A socket outlives its handshake, so it asks again and again."""
    user = auth.get_user(cast(HttpRequest, SimpleNamespace(session=SessionStore(session_key))))
    return user if isinstance(user, User) else None


def sockets_of(user_id: int) -> str:
    return f"user.{user_id}"
