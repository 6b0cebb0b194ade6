"""Times every page, API route, socket action and command: on a new instance, and again once it has been made large.

    python -m bench.everything [--team] [--quick] [--only PATTERN]

A time is the median round trip to the real server on loopback. A write is rolled back, so its commit is not in its
time. The model answers at once, skills are routed by words alone, and no name is looked up. CPU time leaves out
PostgreSQL and Redis.
"""

import argparse
import asyncio
import os
import socket
import sys
import tempfile
from contextlib import AsyncExitStack, closing
from typing import Any

from aiohttp import web

from bench.instance import reply, surroundings
from skillhub.cli.instance import open_instance
from tests.support.processes import TeamServices


async def answer(_: web.Request) -> web.Response:
    return reply("Here it is.")


def stay_on_loopback() -> None:
    """The rows name made-up hosts, which some routes would dial."""
    look_up = socket.getaddrinfo

    def only_loopback(host: Any, *rest: Any, **options: Any) -> Any:
        if host != "127.0.0.1":
            raise socket.gaierror
        return look_up(host, *rest, **options)

    socket.getaddrinfo = only_loopback
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


async def main(options: argparse.Namespace) -> None:
    stay_on_loopback()
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    async with AsyncExitStack() as stack:
        outside = await stack.enter_async_context(surroundings(web.post("/v1/chat/completions", answer)))
        os.environ.update(SKILLHUB_EMBEDDING_MODEL="off", HF_ENDPOINT=outside, SKILLHUB_LOG_LEVEL="error")
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        if services := options.team and stack.enter_context(closing(TeamServices())):
            os.environ.update(services.new_environment())

        def empty_instance() -> dict[str, str]:
            return {
                "SKILLHUB_DATA_DIR": tempfile.mkdtemp(dir=scratch),
                **(services.new_environment() if services else {}),
            }

        await asyncio.to_thread(open_instance)
        from bench.everything.tour import tour

        await asyncio.to_thread(tour, options.only, options.quick, empty_instance)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--team", action="store_true", help="on a PostgreSQL and a Redis that it starts")
    parser.add_argument("--quick", action="store_true", help="without the jobs that go through all of the data")
    parser.add_argument("--only", default="", metavar="PATTERN", help="such as '^GET /library|^SOCKET|^skillhub'")
    asyncio.run(main(parser.parse_args()))
    sys.stdout.flush()
    os._exit(0)  # The server's threads never end.
