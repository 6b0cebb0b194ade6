"""Encryption of stored secrets, with keys derived from the instance's secret keys."""

import base64
import hashlib
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


class WrongKey(ImproperlyConfigured):
    def __init__(self) -> None:
        super().__init__(
            "This database holds secrets under another secret key. Put its secret.key back in the data folder, or add "
            "that key to SKILLHUB_SECRET_KEY. A key can be dropped only after `skillhub rotatekey` has finished."
        )


def storage_keys() -> tuple[str, ...]:
    """These decrypt what is stored. They sign nothing, and the secret keys cannot be worked out from them."""
    return tuple(map(_derived, settings.KEYRING.all()))


@cache
def _derived(key: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(f"skillhub.secrets:{key}".encode()).digest()).decode()


@cache
def _fernet(keys: tuple[str, ...]) -> MultiFernet:
    return MultiFernet([Fernet(key) for key in keys])


def encrypt(text: str) -> str:
    return _fernet(storage_keys()).encrypt(text.encode()).decode()


def decrypt(token: str, keys: tuple[str, ...] = ()) -> str:
    try:
        return _fernet(keys or storage_keys()).decrypt(token).decode()
    except InvalidToken:
        raise WrongKey from None


def is_under_first_key(token: str) -> bool:
    try:
        decrypt(token, storage_keys()[:1])
    except WrongKey:
        return False
    return True
