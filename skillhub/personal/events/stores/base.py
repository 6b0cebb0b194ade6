"""Where a calendar's iCalendar text is kept."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from skillhub.connectors.calendars.events import Period
from skillhub.personal.events.ics.document import Document
from skillhub.personal.events.ics.files import Incoming
from skillhub.personal.events.series import Series


class Kept(NamedTuple):
    name: str
    version: str
    document: Document


@dataclass
class Imported:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    problem: str = ""  # Why a server did not get the rest.


def name_for(uid: str) -> str:
    return hashlib.sha256(uid.encode()).hexdigest()[:32]


class Store(Protocol):
    title: str  # Empty for Skillhub's own.

    def find(self, period: Period | None, words: tuple[str, ...]) -> Iterable[tuple[str, Series]]:
        """By name. It may give more than fit. With no period, it may give only the latest few hundred."""

    def get(self, name: str) -> Kept | None: ...

    def add(self, document: Document) -> str:
        """Gives its name. One with the same UID that is there already stays as it is."""

    def replace(self, kept: Kept) -> None:
        """Raises ServiceError if it has changed since it was read."""

    def delete(self, kept: Kept) -> None: ...

    def merge(self, events: list[Incoming]) -> Imported:
        """An event that is there already is replaced only by one that was changed later."""

    def texts(self) -> Iterator[str]: ...
