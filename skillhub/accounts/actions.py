import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import OperationalError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts import access, keys
from skillhub.accounts.models import ApiToken, Instance, User
from skillhub.accounts.scopes import EVERYTHING, SCOPES
from skillhub.accounts.signals import audit, shut_out
from skillhub.core import hints
from skillhub.core.errors import Conflict, unique_or


def open_instance() -> None:
    keys.claim_key()


def _set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from None
    user.set_password(password)


def new_user(email: str, password: str | None, **columns: str | bool) -> User:
    """Checked, but not saved: hashing is too slow for a transaction. With None, no password opens the account."""
    user = User(email=email.strip().lower(), **columns)
    user.clean_fields(exclude=["password"])
    if password is None:
        user.set_unusable_password()
    else:
        _set_password(user, password)
    return user


def save_new_user(user: User) -> User:
    with unique_or("email", _("There is already a user with the address %(email)s.") % {"email": user.email}):
        user.save()
    return user


def add_user(email: str, password: str, *, is_admin: bool = False) -> User:
    user = new_user(email, password, is_admin=is_admin)
    with transaction.atomic():
        if is_admin:
            Instance.objects.update(has_administrator=True)
        return save_new_user(user)


def claim_instance(email: str, password: str, *, code: str) -> User:
    if not secrets.compare_digest(code.strip().encode(), access.setup_code().encode()):
        raise ValidationError({"code": _("This is not the code that Skillhub printed when it started.")})
    user = new_user(email, password, is_admin=True)
    with transaction.atomic():
        if not Instance.objects.filter(has_administrator=False).update(has_administrator=True):
            raise Conflict(_("This Skillhub already has an administrator. Ask them for an account."))
        return save_new_user(user)


@contextmanager
def replacing_password(user: User, password: str, *, spared: str = "") -> Iterator[None]:
    """A transaction. Sessions and reset links are bound to the old password's hash, so all of them end."""
    unchanged = User.objects.filter(pk=user.pk, password=user.password, is_active=True)
    _set_password(user, password)
    with transaction.atomic():
        if not unchanged.update(password=user.password):
            raise Conflict(_("This account's password was changed a moment ago. Sign in with the new one."))
        yield
        end_sessions(user, spared=spared)


def lock(user: User) -> None:
    """For a change to the ways into an account. A request that began before a reset must not slip one in after it."""
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, password=user.password).first():
        raise ValidationError(_("Your password was changed a moment ago. Sign in again."))


def change_password(user: User, password: str, *, browser: str = "") -> None:
    with replacing_password(user, password, spared=browser):
        audit(user, "account.password_changed")


@transaction.atomic
def rename(user: User, name: str) -> None:
    if User.objects.filter(pk=user.pk).exclude(name=name).update(name=name):
        audit(user, "account.renamed")


@transaction.atomic
def create_token(user: User, name: str = "", scopes: Collection[str] = (EVERYTHING,), days: int | None = None) -> str:
    if unknown := sorted(set(scopes) - SCOPES.keys()):
        raise ValidationError(
            {
                "scopes": _('There is no scope "%(scope)s". Choose from %(scopes)s.')
                % {"scope": unknown[0], "scopes": ", ".join(SCOPES)}
            }
        )
    if not scopes:
        raise ValidationError({"scopes": _("A token needs at least one scope.")})
    secret = "skh_" + secrets.token_hex(24)
    token = ApiToken(user=user, name=name, digest=access.token_digest(secret), ending=secret[-4:])
    token.scopes = EVERYTHING if EVERYTHING in scopes else " ".join(each for each in SCOPES if each in scopes)
    token.expires_at = timezone.now() + timedelta(days=days) if days else None
    token.clean_fields()
    lock(user)
    token.save()
    audit(user, "token.created", f"{token} ({token.scopes})")
    return secret


@transaction.atomic
def revoke_token(token: ApiToken) -> None:
    if ApiToken.objects.filter(pk=token.pk).delete()[0]:
        audit(token.user, "token.revoked", str(token))


def note_use(token: ApiToken) -> None:
    """At most once a minute, or every read through the API would be a write."""
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at >= timedelta(minutes=1):
        with suppress(OperationalError):  # On a full disk, reading goes on.
            ApiToken.objects.filter(pk=token.pk, last_used_at=token.last_used_at).update(last_used_at=now)


def end_sessions(user: User, *, spared: str = "") -> None:
    """Ends what outlives a session, once the password that the sessions were bound to is gone."""
    recheck_sockets(user)
    shut_out.send(User, user=user, spared=spared)


def recheck_sockets(user: User) -> None:
    """Closes those of the user's sockets whose session has ended."""
    hints.send_on_commit(access.sockets_of(user.pk), {"type": "check"})
