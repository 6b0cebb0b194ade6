"""How many answers one user may have under way."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext

from skillhub.chat.models import Turn
from skillhub.core.errors import TooMany
from skillhub.core.prepared import prepared_values


def _writing() -> QuerySet[Turn]:
    return Turn.objects.filter(due_at__isnull=False)


@prepared_values
def _everyones() -> QuerySet[Turn, Any]:
    return _writing().order_by().values_list("pk")


def require_room(owner_id: int) -> None:
    """A turn that waits on a call or a card holds nothing, and does not count. On PostgreSQL a few may race past."""
    limit = settings.TURNS_A_USER
    # Everyone's are counted from an index, where one user's would take a look at each of their chats.
    if len(_everyones()) >= limit and _writing().filter(chat__owner=owner_id).count() >= limit:
        busy = gettext("%(limit)s of your chats are being answered, which is the limit. Wait for one, or stop it.")
        raise TooMany(busy % {"limit": f"{limit:,}"})
