"""Keeps a process with the wrong key from the database.

`Instance.key_check` is one random text, encrypted once under each key that has written since the last rotation.
"""

import secrets

from skillhub.accounts.models import Instance
from skillhub.core import crypto

_lasting = ""  # Read as the process starts, because a download asks for it on a thread with no database.


def opened(key_check: str, keys: tuple[str, ...] = ()) -> str:
    """Raises `WrongKey` unless every one of those keys is at hand."""
    *_, text = [crypto.decrypt(token, keys) for token in key_check.split()]
    return text


def check_key() -> None:
    """Writes nothing, and works before a migration too."""
    for key_check in Instance.objects.values_list("key_check", flat=True):
        opened(key_check)


def claim_key() -> None:
    """Notes that this process writes under its first key, so that no other starts without that key."""
    global _lasting
    while True:
        row, _ = Instance.objects.get_or_create(pk=1, defaults={"key_check": crypto.encrypt(secrets.token_hex())})
        _lasting = opened(row.key_check)
        if any(map(crypto.is_under_first_key, row.key_check.split())):
            return
        with_ours = f"{row.key_check} {crypto.encrypt(_lasting)}"
        Instance.objects.filter(key_check=row.key_check).update(key_check=with_ours)


def lasting_secret() -> str:
    """For fingerprints that are stored. Unlike the secret key, it outlasts a rotation and a restore."""
    assert _lasting, "The instance has not been opened."
    return _lasting
