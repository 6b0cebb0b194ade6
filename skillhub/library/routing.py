"""Each user's index of enabled skills, kept in memory until those skills change."""

import threading
from collections import OrderedDict
from uuid import UUID

from skillhub.accounts.models import User
from skillhub.engine.index import Card, Index
from skillhub.library import access
from skillhub.library.models import Shelf

MAX_USERS = 1000
_indexes: OrderedDict[int, tuple[UUID | None, Index]] = OrderedDict()
_lock = threading.Lock()


def index_for(user: User) -> Index:
    """Holds the enabled skills that may be picked without the user naming them."""
    stamp = Shelf.objects.filter(user=user).values_list("stamp", flat=True).first()
    entry = _indexes.get(user.pk)
    if entry is None or entry[0] != stamp:
        skills = access.usable_skills(user).filter(model_invocable=True)
        rows = skills.values_list("pk", "slug", "name", "description", "cues", "triggers")
        entry = stamp, Index(Card(*row) for row in rows)
    with _lock:
        _indexes[user.pk] = entry
        _indexes.move_to_end(user.pk)
        if len(_indexes) > MAX_USERS:
            _indexes.popitem(last=False)
    return entry[1]
