"""The order of the work."""

import asyncio
import logging
import re
import sys
import time
from collections.abc import Callable
from typing import get_args

from django.db import connection

from bench.everything import commands, crowd, server, sockets
from bench.everything.asks import every_ask, grants, one_of_everything
from bench.everything.figures import Figures, report
from bench.everything.inputs import BULK, NEVER
from bench.everything.routes import STRANGER, Asker, credentials
from skillhub.chat.consumer import Request
from skillhub.chat.models import ToolCall, Turn
from skillhub.cli import COMMANDS
from skillhub.connectors.actions import sync_environment_model
from skillhub.library.actions import sync_built_in_skills
from skillhub.server.asgi import CONSUMERS

SETTLE_SECONDS = 5  # For the chores that follow a start, or so many new rows.
BEGAN = time.monotonic()


def tour(only: str, is_quick: bool, empty_instance: Callable[[], dict[str, str]]) -> None:
    skipped = NEVER | BULK if is_quick else NEVER

    def wanted(label: str) -> bool:
        return bool(re.search(only, label)) and label not in skipped

    logging.disable(logging.ERROR)  # The table says what failed, and some made-up rows trip the chores.
    sync_built_in_skills()
    sync_environment_model()
    people, ids = one_of_everything()
    port = server.start()
    waiting = [Turn.objects.get(pk=ids["turn_id"]), ToolCall.objects.get(pk=ids["call_id"])]

    def time_all(instance: str) -> Figures:
        asks = [ask for ask in every_ask(ids | grants(ids)) if wanted(ask.label)]
        # To be restored, a row is really deleted first, which can end the call that waits for a decision.
        asks.sort(key=lambda ask: ask.label.endswith("/restore"))
        for row in waiting:
            row.save()
        for person in people.values():
            person.client.force_login(person)  # A rotation of the key has signed them out.
        headers = {who: credentials(person) for who, person in people.items()}
        asker = Asker(port, headers | {"stranger": STRANGER, "feed": {"Authorization": f"Bearer {ids['feed_secret']}"}})
        _say(f"Timing the {instance} instance's routes")
        time.sleep(SETTLE_SECONDS)
        figures = {}
        for ask in asks:
            figures[ask.label] = asker.time(ask)
            if figures[ask.label].ms > 3000:
                _say(f"That was a long one: {ask.label}")
        _say("Timing its sockets and commands")
        if wanted("SOCKET"):
            figures |= asyncio.run(sockets.time_sockets(port, headers["owner"], ids))
        return figures | commands.time_commands(empty_instance, wanted)

    new = time_all("new")
    _say(f"Growing it to {crowd.Size()}")
    crowd.grow(ids, crowd.Size())
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have, on an instance that grew slowly.
    large = time_all("large")
    _say("Done")
    known = {*CONSUMERS, *get_args(Request.model_fields["action"].annotation), *(str(each.name) for each in COMMANDS)}
    report(new, large, sorted(skipped | known - sockets.TIMED - set(commands.ORDER)))


def _say(news: str) -> None:
    print(f"{time.monotonic() - BEGAN:4.0f} s  {news}", file=sys.stderr, flush=True)
