"""Starts the built-in model's server on first use, and again if it has died."""

import asyncio
import secrets
import sys
from asyncio.subprocess import PIPE, Process
from dataclasses import dataclass
from pathlib import Path

from skillhub.core.words import gettext as _
from skillhub.providers import ProviderError


@dataclass(frozen=True)
class LlamaServer:
    process: Process
    url: str
    key: str


class LlamaServers:
    def __init__(self) -> None:
        self._starts: dict[Path, asyncio.Task[LlamaServer]] = {}

    async def serving(self, weights: Path) -> LlamaServer:
        start = self._starts.get(weights)
        if start is None or (start.done() and (start.exception() or start.result().process.returncode is not None)):
            start = self._starts[weights] = asyncio.create_task(_start(weights))
        # One chat's Stop must not abandon a start that other chats are waiting for.
        return await asyncio.shield(start)


async def _start(weights: Path) -> LlamaServer:
    if not await asyncio.to_thread(weights.is_file):
        raise ProviderError(
            _("The file %(name)s is missing from this server's models folder.") % {"name": weights.name}
        )
    key = secrets.token_urlsafe()
    command = (sys.executable, "-P", "-m", "skillhub.providers.llama_child", str(weights))
    # In its own session, so that Ctrl-C leaves it running until the last answer is finished.
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, start_new_session=True)
    assert process.stdin
    assert process.stdout
    process.stdin.write(f"{key}\n".encode())
    async for line in process.stdout:
        if line.startswith(b"http://"):
            return LlamaServer(process, line.decode().strip() + "/v1", key)
        if line.startswith(b"Cannot start: "):
            raise ProviderError(
                _("The built-in model's server cannot start: ") + line.decode().partition(": ")[2].strip()
            )
    raise ProviderError(
        _(
            "The built-in model could not load %(name)s. The file may be damaged, or too large for this "
            "machine's memory. The server's log has the details."
        )
        % {"name": weights.name}
    )
