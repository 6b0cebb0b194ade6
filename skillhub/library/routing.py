"""Each user's index of enabled skills, kept in memory until those skills change."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.core.prepared import prepared_values
from skillhub.engine.index import Card, Index
from skillhub.library import access
from skillhub.library.models import Shelf, Subscription

MAX_USERS = 1000
_CARD_FACTS = ("name", "description", "cues", "triggers")
_indexes: OrderedDict[int, tuple[object, Index]] = OrderedDict()
_lock = threading.Lock()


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
