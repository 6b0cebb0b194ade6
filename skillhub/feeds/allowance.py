"""How much one person's secrets may fetch. More secrets give no more."""

import time

from django.core.cache import cache

from skillhub.feeds.models import Feed

BYTES_A_MINUTE = 2**30
# A reply counts as at least this many bytes, for the work behind it.
LISTING, MCP_REPLY, DOWNLOAD = 2**23, 2**20, 2**15


class Spent(Exception):
    def __init__(self) -> None:
        super().__init__("Your feeds have been asked for too much. Try again in a minute.")


def spend(feed: Feed, amount: int) -> None:
    """Raises Spent if nothing was left. So no reply is too large to be had at all."""
    key = f"feeds:spent:{feed.membership.user_id}:{int(time.time()) // 60}"
    cache.add(key, 0, 120)
    if cache.incr(key, amount) - amount >= BYTES_A_MINUTE:
        raise Spent
