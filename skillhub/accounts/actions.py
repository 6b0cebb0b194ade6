import secrets
import zoneinfo
from functools import cache

from cryptography.fernet import InvalidToken
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.db import transaction

from skillhub.accounts import access
from skillhub.accounts.models import ApiToken, Instance, User
from skillhub.core import crypto, hints
from skillhub.core.errors import Conflict, unique_or


def open_instance() -> None:
    instance, _ = Instance.objects.get_or_create(pk=1, defaults={"key_check": crypto.encrypt("skillhub")})
    try:
        crypto.decrypt(instance.key_check)
    except InvalidToken:
        raise ImproperlyConfigured(
            "This database was set up with another secret key. Put its secret.key back in the data folder, "
            "or set SKILLHUB_SECRET_KEY to that key."
        ) from None


def _new_user(email: str, password: str, *, is_admin: bool) -> User:
    user = User(email=email.strip().lower(), is_admin=is_admin)
    user.clean_fields(exclude=["password"])
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from None
    user.set_password(password)
    return user


def _save(user: User) -> User:
    with unique_or("email", f"There is already a user with the address {user.email}."):
        user.save()
    return user


def add_user(email: str, password: str, *, is_admin: bool = False) -> User:
    user = _new_user(email, password, is_admin=is_admin)
    with transaction.atomic():
        if is_admin:
            Instance.objects.update(has_administrator=True)
        return _save(user)


def claim_instance(email: str, password: str, *, code: str) -> User:
    if not secrets.compare_digest(code.strip().encode(), access.setup_code().encode()):
        raise ValidationError({"code": "This is not the code that Skillhub printed when it started."})
    user = _new_user(email, password, is_admin=True)
    with transaction.atomic():
        if not Instance.objects.filter(has_administrator=False).update(has_administrator=True):
            raise Conflict("This Skillhub already has an administrator. Ask them for an account.")
        return _save(user)


def create_token(user: User) -> str:
    token = "skh_" + secrets.token_hex(24)
    ApiToken.objects.create(user=user, digest=access.token_digest(token), ending=token[-4:])
    return token


def revoke_token(token: ApiToken) -> None:
    token.delete()


def recheck_sockets(user: User) -> None:
    """Closes those of the user's sockets whose session has ended."""
    hints.send_on_commit(access.sockets_of(user.pk), {"type": "check"})


_time_zones = cache(zoneinfo.available_timezones)


def set_time_zone(user: User, name: str) -> None:
    if name != user.time_zone and name in _time_zones():
        User.objects.filter(pk=user.pk).update(time_zone=name)
