"""Puts every stored secret under the first key. At any moment each is under a key that the keyring has."""

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import connection, transaction

from skillhub.accounts.keys import claim_key, lasting_secret
from skillhub.accounts.models import Instance
from skillhub.audit.log import record
from skillhub.backups.tables import Table, quoted, tables_of
from skillhub.core import crypto, datafolder

AT_ONCE = 20  # A kept page can be megabytes.


def rotate() -> int:
    """Returns how many secrets it encrypted anew."""
    with datafolder.locked(settings.DATA_DIR, "rotation"):
        if settings.KEYRING.path:
            settings.KEYRING.add_new()
        elif len(settings.KEYRING.all()) < 2:
            raise ValidationError(
                "The key comes from SKILLHUB_SECRET_KEY. Set that to NEW,OLD for every process, and run this again."
            )
        claim_key()
        total = 0
        # Again, for what a transaction that began earlier has written meanwhile. Not for ever: a process may be stale.
        for _ in range(3):
            total += (renewed := sum(map(_renew, tables_of(apps).values())))
            if not renewed:
                _finish()
                return total
    raise ValidationError(
        "Some process still writes secrets under an old key. Restart each with the new key first, and run this again."
    )


def _renew(table: Table) -> int:
    return sum(_renew_column(*map(quoted, (table.name, table.key, column))) for column in table.secrets)


def _renew_column(table: str, key: str, column: str) -> int:
    count = 0
    after: list[str] = []
    with connection.cursor() as cursor:
        while True:
            where = f"{column} <> ''" + f" AND {key} > %s" * len(after)
            cursor.execute(f"SELECT {key}, {column} FROM {table} WHERE {where} ORDER BY {key} LIMIT {AT_ONCE}", after)
            if not (rows := cursor.fetchall()):
                return count
            for pk, token in rows:
                if not crypto.is_under_first_key(token):
                    # Only if it is unchanged: a token that was refreshed meanwhile must not be put back.
                    update = f"UPDATE {table} SET {column} = %s WHERE {key} = %s AND {column} = %s"
                    cursor.execute(update, [crypto.encrypt(crypto.decrypt(token)), pk, token])
                    count += 1
            after = [rows[-1][0]]


@transaction.atomic
def _finish() -> None:
    """From here on, a process may start without the old keys."""
    Instance.objects.update(key_check=crypto.encrypt(lasting_secret()))
    Session.objects.all().delete()  # The old key signed them.
    record(None, "admin.key_rotated")
