"""Tells sockets and other processes that rows have changed. A lost hint only causes delay."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from channels import DEFAULT_CHANNEL_LAYER
from channels.layers import channel_layers
from django.db import transaction

from skillhub.core.threads import loop_in_a_thread

log = logging.getLogger(__name__)
_loop: asyncio.AbstractEventLoop | None = None


def layer() -> Any:
    """A `LocalLayer` or a `RedisLayer`."""
    return channel_layers[DEFAULT_CHANNEL_LAYER]


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    """Layers are not thread-safe, so every hint of a process leaves from this one loop."""
    global _loop
    _loop = loop


def use_own_thread() -> asyncio.AbstractEventLoop:
    """For a process that has no event loop: a worker."""
    use_loop(own := loop_in_a_thread("hints"))
    return own


def loop() -> asyncio.AbstractEventLoop | None:
    """The process's own, for a thread that has to wait on what lives there. A command has none."""
    return _loop


async def send(group: str, message: dict[str, Any]) -> None:
    try:
        await layer().group_send(group, message)
    except Exception as error:
        log.warning("A hint was lost: %s", type(error).__name__)


def send_here(group: str, message: dict[str, Any]) -> bool:
    """To the listeners in this process alone. Says whether there are any."""
    return bool(layer().send_here(group, message))


async def is_heard_elsewhere(group: str) -> bool:
    try:
        return bool(await layer().is_heard_elsewhere(group))
    except Exception:  # Nothing would get through to them.
        return False


def send_on_commit(group: str, message: dict[str, Any]) -> None:
    start_on_commit(lambda: send(group, message))


def start_on_commit(work: Callable[[], Coroutine[None, None, None]]) -> None:
    """Runs it on the process's loop. A command has no loop, and leaves what it changed to the sweep."""
    if loop := _loop:
        transaction.on_commit(lambda: asyncio.run_coroutine_threadsafe(work(), loop), robust=True)
