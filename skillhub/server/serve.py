import asyncio
import socket
import time
from contextlib import suppress

import uvicorn
from django.conf import settings
from django.db import connection
from django.urls import reverse

from skillhub.accounts.access import needs_administrator, setup_code
from skillhub.connectors.actions import sync_environment_model
from skillhub.core.background import logged
from skillhub.library.actions import sync_built_in_skills
from skillhub.monitoring import heartbeat
from skillhub.monitoring.models import Role
from skillhub.server import health, prepare
from skillhub.server.asgi import application
from skillhub.server.background import Background
from skillhub.server.connections import HttpConnection, SocketConnection
from skillhub.server.worker import leave_the_rest

LEAST_REQUEST_SECONDS = 5


class _Server(uvicorn.Server):
    greeting = ""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._background = Background()
        await super().startup(sockets)
        print(self.greeting, flush=True)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Serves on meanwhile, so that pages see their answers end, and Stop and confirmations work."""
        health.draining.set()
        seconds = settings.DRAIN_SECONDS
        with suppress(OSError):  # The output may be on a full disk.
            print(f"Stopping. Running answers and calls get {seconds} s to finish; Ctrl-C ends them now.", flush=True)
        drain, deadline = asyncio.create_task(logged(self._background.drain())), time.monotonic() + seconds
        while not (drain.done() or self.force_exit) and time.monotonic() < deadline:
            await asyncio.wait([drain], timeout=0.1)
        drain.cancel()
        await self._background.close()
        # For requests in flight, such as an upload.
        self.config.timeout_graceful_shutdown = max(int(deadline - time.monotonic()), LEAST_REQUEST_SECONDS)
        await super().shutdown(sockets)
        await asyncio.to_thread(heartbeat.leave)
        await asyncio.to_thread(leave_the_rest)


def serve(listener: socket.socket) -> None:
    prepare.prepare_static_files()
    with prepare.exclusively():
        sync_built_in_skills()
        sync_environment_model()
    config = uvicorn.Config(
        application(),
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        http=HttpConnection,
        ws=SocketConnection,
        ws_max_size=2 * 2**20,
        # Frames are a few dozen bytes, and a compressor would cost each socket about 100 KiB.
        ws_per_message_deflate=False,
    )
    server = _Server(config)
    server.greeting = _greeting(*listener.getsockname()[:2])
    heartbeat.arrive(Role.WEB)
    connection.close()
    server.run([listener])


def _greeting(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = settings.PUBLIC_ORIGIN or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    lines = [f"Skillhub is running at {address}", f"Its data is in {settings.DATA_DIR}"]
    setup = f"{address}{reverse('accounts:setup')}?code={setup_code()}"  # Also loads every view before the first user.
    if needs_administrator():
        lines += ["", f"Open this address to create the administrator (setup code {setup_code()}):", f"  {setup}"]
    return "\n".join(lines)
