"""What social-auth asks of its host. Import this on first use: it is heavy."""

from collections.abc import Mapping
from typing import Any

from social_django.strategy import DjangoStrategy


class Strategy(DjangoStrategy):
    """Is given its settings and the callback's query, and keeps out of the session and of signing in."""

    def __init__(self, settings: Mapping[str, Any], memory: Any, query: Mapping[str, str], storage: Any = None) -> None:
        super().__init__(storage=storage)
        self._settings, self.session, self._query = settings, memory, query

    def get_setting(self, name: str) -> Any:
        return self._settings[name]

    def get_request_data(self, merge: bool = True) -> dict[str, str]:
        return dict(self._query)

    def authenticate(self, backend: Any, **kwargs: Any) -> Any:
        """No pipeline runs: its steps would store the tokens in plain text."""
        return kwargs["response"]
