"""Each user's index of enabled skills. All of them in a process share one copy of each version's words and vector."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef, QuerySet

from skillhub.accounts.models import User
from skillhub.core.prepared import prepared_values
from skillhub.engine.index import Card, Index, Part
from skillhub.library import access
from skillhub.library.models import Shelf, Skill, SkillVersion, Subscription

if TYPE_CHECKING:
    from skillhub.engine.corpus import Corpus

MAX_USERS = 1000
CARD_FACTS = ("name", "description", "cues", "triggers")
_BATCH = 500


def cards_of(version_ids: Sequence[int]) -> Iterator[tuple[int, Card | None]]:
    """None for one that may not be picked. A version that is neither current nor a team's is left out."""
    for at in range(0, len(version_ids), _BATCH):
        ids = version_ids[at : at + _BATCH]
        own = Skill.objects.filter(current__in=ids, team=None).order_by()
        for version, invocable, *row in own.values_list("current", "model_invocable", "pk", "slug", *CARD_FACTS):
            yield version, Card(*row) if invocable else None
        shared = SkillVersion.objects.filter(pk__in=ids, skill__team__isnull=False)
        for version, pk, slug, facts in shared.values_list("pk", "skill", "skill__slug", "facts"):
            yield (
                version,
                Card(pk, slug, *(facts[name] for name in CARD_FACTS)) if facts.get("model_invocable") else None,
            )


class Shelves:
    def __init__(self) -> None:
        self.versions: list[int] = []  # Of each slot in the corpus.
        self.next_look = self.next_request = 0.0  # For vectors that a worker is making.
        self._slots: dict[int, int | None] = {}
        self._indexes: OrderedDict[int, tuple[object, Index]] = OrderedDict()
        self._lock, self._reading = threading.Lock(), threading.Lock()

    @cached_property
    def corpus(self) -> "Corpus":
        from skillhub.engine.corpus import Corpus

        return Corpus()

    @property
    def is_mostly_stale(self) -> bool:
        """Each save leaves the old version behind."""
        return len(self.versions) > 2000 and len(self.versions) > 3 * len(self.corpus.slots_by_id)

    def index_for(self, user: User) -> Index:
        stamp = _stamp(user)
        entry = self._indexes.get(user.pk)
        if entry is None or entry[0] != stamp:
            entry = stamp, self._build(user)
        with self._lock:
            self._indexes[user.pk] = entry
            self._indexes.move_to_end(user.pk)
            if len(self._indexes) > MAX_USERS:
                self._indexes.popitem(last=False)
        return entry[1]

    def _build(self, user: User) -> Index:
        skills = access.usable_skills(user).order_by()
        versions = list(skills.filter(team=None).values_list("current", flat=True))
        followed = Subscription.objects.filter(Exists(skills.filter(pk=OuterRef("skill"))), user=user)
        rows = list(followed.values_list("skill", "skill__slug", "version"))
        if not (versions or rows):
            return Index()
        commands = access.commands(user, {pk: slug for pk, slug, _ in rows}) if rows else {}
        part = self.part_of(versions + [version for *_, version in rows])
        index = Index((), [part], {pk: commands[pk] for pk, slug, _ in rows if commands[pk] != slug})
        taught = defaultdict(list)
        for pk, text in access.own_examples(user).values_list("skill", "text"):
            taught[pk].append(text)
        cards = [replace(index[pk], cues=[*index[pk].cues, *texts]) for pk, texts in taught.items() if pk in index]
        return index.changed((), cards)

    def part_of(self, version_ids: list[int]) -> Part:
        """Reads only the versions that are new to this process."""
        if not self.versions or any(pk not in self._slots for pk in version_ids):
            with self._reading:
                corpus = self.corpus
                for version, card in cards_of([pk for pk in version_ids if pk not in self._slots]):
                    self.versions += [version] if card else []
                    self._slots[version] = corpus.add(card) if card else None
        return Part.of(self.corpus, (slot for pk in version_ids if (slot := self._slots.get(pk)) is not None))


_shelves = cache(Shelves)
forget = _shelves.cache_clear


def shelves() -> Shelves:
    if _shelves().is_mostly_stale:
        forget()
    return _shelves()


@prepared_values
def _stamp(user: User) -> QuerySet[Shelf, Any]:
    return Shelf.objects.filter(user=user).values_list("stamp")
