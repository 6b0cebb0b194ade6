"""Model fields that are stored as text in another form."""

import json
from typing import TYPE_CHECKING, Any

from django.db import models

from skillhub.core import crypto

if TYPE_CHECKING:
    _Text = models.TextField[Any, Any]
else:
    _Text = models.TextField


class EncryptedText(_Text):
    def get_prep_value(self, value: Any) -> str:
        return crypto.encrypt(value) if value else ""

    def from_db_value(self, value: str, *_: object) -> str:
        return crypto.decrypt(value) if value else ""


class ExactJSON(_Text):
    """JSON that comes back as it went in. PostgreSQL's jsonb reorders keys, respells numbers and refuses NUL."""

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(value)

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)
