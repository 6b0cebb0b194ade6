"""Work on the event loop that nobody awaits."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from skillhub.core import outages

log = logging.getLogger(__name__)


async def logged(work: Awaitable[object]) -> None:
    try:
        await work
    except Exception as error:
        report(error)


def report(error: Exception) -> None:
    if outages.cause(error):  # Every second, perhaps onto a full disk: one line.
        log.error("Background work waits for the database: %s", error)
    else:
        log.error("Background work failed", exc_info=error)


async def every(seconds: float, work: Callable[[], Awaitable[object]]) -> None:
    """Now and then again, for ever. A failure, such as a database that is restarting, costs one round."""
    while True:
        await logged(work())
        await asyncio.sleep(seconds)
