"""How many answers one user may have under way."""

from django.conf import settings
from django.utils.translation import gettext

from skillhub.chat.models import Turn
from skillhub.core.errors import TooMany


def require_room(owner_id: int) -> None:
    """A turn that waits on a call or a card holds nothing, and does not count. On PostgreSQL a few may race past."""
    limit, writing = settings.TURNS_A_USER, Turn.objects.filter(due_at__isnull=False)
    # Everyone's are counted from an index, where one user's would take a look at each of their chats.
    if writing.count() >= limit and writing.filter(chat__owner=owner_id).count() >= limit:
        busy = gettext("%(limit)s of your chats are being answered, which is the limit. Wait for one, or stop it.")
        raise TooMany(busy % {"limit": f"{limit:,}"})
