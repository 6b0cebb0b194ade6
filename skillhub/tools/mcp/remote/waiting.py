"""Lets a thread wait for the SDK, which is async, for no longer than a deadline."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import cache
from typing import TypeVar

import anyio

from skillhub.core.database import release_connection
from skillhub.core.dialing import fresh_context
from skillhub.core.threads import loop_in_a_thread

C = TypeVar("C")
T = TypeVar("T")
_running: set[asyncio.Task[None]] = set()  # A loop holds its tasks only weakly.


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Not the web process's own: reading a large reply here must not stall the chats that stream there."""
    return loop_in_a_thread("mcp")


def within(seconds: float, opened: AbstractAsyncContextManager[C], work: Callable[[C], Awaitable[T]]) -> T:
    """Returns as soon as the work does, and raises TimeoutError at the deadline.

    What the SDK does on its way out goes on unwatched: ending a session, or saving a token that was just rotated.
    """
    context = fresh_context()
    release_connection()
    return context.run(asyncio.run_coroutine_threadsafe, _first_outcome(seconds, opened, work), _loop()).result()


async def _first_outcome(
    seconds: float, opened: AbstractAsyncContextManager[C], work: Callable[[C], Awaitable[T]]
) -> T:
    outcome: asyncio.Future[T] = asyncio.Future()

    async def run() -> None:
        try:
            with anyio.move_on_after(seconds):
                async with opened as entered:
                    try:
                        outcome.set_result(await work(entered))
                    except Exception as error:
                        fail(error)
        except Exception as error:
            fail(error)

    def fail(error: Exception) -> None:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not outcome.done():
            outcome.set_exception(error)

    task = asyncio.create_task(run())
    _running.add(task)
    task.add_done_callback(_running.discard)
    return await asyncio.wait_for(outcome, seconds)
