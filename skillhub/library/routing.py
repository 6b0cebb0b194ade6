"""Each user's index of enabled skills, kept in memory until those skills change."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.core.prepared import prepared_values
from skillhub.engine import router
from skillhub.engine.index import Card, Index
from skillhub.engine.router import LastTurn, Routing
from skillhub.library import access
from skillhub.library.models import Shelf, Skill, Subscription, facts_of
from skillhub.skillformat import SkillFile

MAX_USERS = 1000
_CARD_FACTS = ("name", "description", "cues", "triggers")
_indexes: OrderedDict[int, tuple[object, Index]] = OrderedDict()
_lock = threading.Lock()


def route_for(
    user: User,
    text: str,
    last: LastTurn | None = None,
    *,
    without: Collection[int] = (),
    with_cards: Sequence[Card] = (),
) -> Routing:
    """What a message would activate among the user's enabled skills. Call it outside any transaction.

    `without` hides skills. `with_cards` adds others, such as a draft; each takes the place of a skill with its id.
    """
    index = index_for(user)
    if without or with_cards:
        index = Index([*(card for card in index.cards.values() if card.id not in without), *with_cards])
    return router.route(index, text, last or LastTurn())


def route_among(cards: Sequence[Card], text: str, last: LastTurn | None = None) -> Routing:
    """The same, among these skills and no others."""
    return router.route(Index(cards), text, last or LastTurn())


def card_of_file(file: SkillFile, card_id: int = 0) -> Card:
    """No saved skill has the id 0, or a negative one."""
    facts = facts_of(file)
    return Card(card_id, file.slug, *(facts[name] for name in _CARD_FACTS))


def card_of(skill: Skill) -> Card:
    """Pass a team's skill through `subscriptions.as_used` first."""
    return Card(skill.pk, skill.slug, *(getattr(skill, name) for name in _CARD_FACTS))


def index_for(user: User) -> Index:
    """Holds the enabled skills that may be picked without the user naming them."""
    stamp = _stamp(user)
    entry = _indexes.get(user.pk)
    if entry is None or entry[0] != stamp:
        entry = stamp, Index(_cards(user))
    with _lock:
        _indexes[user.pk] = entry
        _indexes.move_to_end(user.pk)
        if len(_indexes) > MAX_USERS:
            _indexes.popitem(last=False)
    return entry[1]


@prepared_values
def _stamp(user: User) -> QuerySet[Shelf, Any]:
    return Shelf.objects.filter(user=user).values_list("stamp")


def _cards(user: User) -> Iterator[Card]:
    skills = access.usable_skills(user)
    for row in skills.filter(team=None, model_invocable=True).values_list("pk", "slug", *_CARD_FACTS):
        yield Card(*row)
    shared = Subscription.objects.filter(user=user, skill__in=skills.values("pk")).order_by("skill")
    if rows := list(shared.values_list("skill", "skill__slug", "version__facts")):
        commands = access.commands(user, {pk: slug for pk, slug, _ in rows})
        for pk, _, facts in rows:
            if facts.get("model_invocable"):
                yield Card(pk, commands[pk], *(facts[name] for name in _CARD_FACTS))


def restamp(user_ids: Iterable[int]) -> None:
    """Call it in the transaction that changes what these users' indexes should hold."""
    shelves = [Shelf(user_id=each) for each in sorted(set(user_ids))]  # In one order, so that no two deadlock.
    Shelf.objects.bulk_create(shelves, update_conflicts=True, update_fields=["stamp"], unique_fields=["user"])
