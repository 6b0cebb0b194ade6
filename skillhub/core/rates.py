"""How often someone may ask, counted by the minute: in Redis for all processes together, or else in this one."""

import math
import time
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.translation import ngettext

if TYPE_CHECKING:
    from redis.asyncio import Redis

WINDOW_SECONDS = 60
REDIS_SECONDS, REST_SECONDS = 1, 5  # How long Redis may take, and how long it is left alone once it has failed.


class Rates:
    """Used from one event loop."""

    def __init__(self, redis_url: str) -> None:
        self._window, self._counts = 0, Counter[str]()
        self._redis: Redis | None = None
        self._resting_until = 0.0
        if redis_url:
            from redis.asyncio import BlockingConnectionPool, client

            waits = dict.fromkeys(("timeout", "socket_timeout", "socket_connect_timeout"), REDIS_SECONDS)
            self._redis = client.Redis(connection_pool=BlockingConnectionPool.from_url(redis_url, **waits))

    async def spend(self, key: str, allowed: int) -> int:
        """Counts one. Returns 0, or else the seconds to wait."""
        window, gone = divmod(time.time(), WINDOW_SECONDS)
        if window != self._window:
            self._window, self._counts = int(window), Counter()
        self._counts[key] += 1
        is_over = self._counts[key] > allowed or await self._count_of_all(key) > allowed
        return math.ceil(WINDOW_SECONDS - gone) if is_over else 0

    async def _count_of_all(self, key: str) -> int:
        """While Redis is away, each process goes by its own count."""
        if not self._redis or time.monotonic() < self._resting_until:
            return 0
        from redis import RedisError

        name = f"skillhub:rate:{self._window}:{key}"
        both = self._redis.pipeline()
        both.incr(name)
        both.expire(name, 2 * WINDOW_SECONDS)
        try:
            count, _ = await both.execute()
        except RedisError:
            self._resting_until = time.monotonic() + REST_SECONDS
            return 0
        return int(count)


@cache
def rates() -> Rates:
    return Rates(settings.RATES_REDIS_URL)


def too_often(allowed: int, seconds: int) -> str:
    return ngettext(
        "That is more than %(allowed)s requests in a minute. Try again in %(seconds)s second.",
        "That is more than %(allowed)s requests in a minute. Try again in %(seconds)s seconds.",
        seconds,
    ) % {"allowed": f"{allowed:,}", "seconds": seconds}
