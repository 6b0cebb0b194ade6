"""Django's own reading of a session and its user, with prepared queries. Every request and message pays for both."""

from datetime import datetime
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.core.prepared import Text, prepared_first


@prepared_first
def _live_session(key: Text, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


@prepared_first
def _active_user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if not (session := _live_session(Text(self.session_key), timezone.now())):
            self._session_key = None
        return session


class Backend(ModelBackend):
    def get_user(self, user_id: Any) -> User | None:
        return _active_user(user_id)
