"""Where the SDK keeps one server's sign-in. Its refresh lock is part of the value, so it holds across processes."""

import hashlib
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone
from mcp.client.oauth import StoreKey

from skillhub.core.database import in_database
from skillhub.tools.mcp.models import OAuthRecord


class Store:
    def __init__(self, server_id: int) -> None:
        self._server_id = server_id

    async def get(self, key: StoreKey, /) -> str | None:
        return await in_database(self._get, str(key))

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        return await in_database(self._replace, str(key), expected, value, ttl)

    def _get(self, key: str) -> str | None:
        records = OAuthRecord.objects.filter(server_id=self._server_id, key=key)
        return records.exclude(expires_at__lt=timezone.now()).values_list("value", flat=True).first()

    def _replace(self, key: str, expected: str | None, value: str | None, ttl: int | None) -> bool:
        records = OAuthRecord.objects.filter(server_id=self._server_id, key=key)
        if value is None:
            return bool(records.filter(digest=_digest(expected or "")).delete()[0])
        expires_at = timezone.now() + timedelta(seconds=ttl) if ttl else None
        columns = {"value": value, "digest": _digest(value), "expires_at": expires_at}
        if expected is not None:
            return bool(records.filter(digest=_digest(expected)).update(**columns))
        records.filter(expires_at__lt=timezone.now()).delete()
        try:
            with transaction.atomic():
                OAuthRecord.objects.create(server_id=self._server_id, key=key, **columns)
        except IntegrityError:
            if not records.exists():  # No race was lost, so trying again is no use: the server is gone.
                raise
            return False
        return True


def _digest(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()
