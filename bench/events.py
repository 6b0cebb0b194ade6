"""Times a week's query over a large calendar, on a new instance. Prints one line for each figure.

    python -m bench.events [--events 50000] [--series 500]

The single events are spread over ten years. Every series is still running in the week that is asked about.
"""

import argparse
import io
import json
import os
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from datetime import datetime, timedelta

RULES = (
    "WEEKLY",
    "WEEKLY;INTERVAL=2",
    "WEEKLY;BYDAY=MO,WE",
    "MONTHLY",
    "MONTHLY;BYDAY=2TU",
    "YEARLY",
    "YEARLY",
    "DAILY",
)
WEEK, REPEATS = "2030-05-06", 20


def calendar_file(events: int, series: int) -> bytes:
    chance, parts = random.Random(1), ["BEGIN:VCALENDAR\nVERSION:2.0\n"]
    for number in range(events):
        repeats = number < series
        start = datetime.fromisoformat("2025-01-01T08:00") + timedelta(
            chance.randrange(1800 if repeats else 3650), hours=chance.randrange(10)
        )
        rule = f"RRULE:FREQ={chance.choice(RULES)}\n" * repeats
        parts.append(
            f"BEGIN:VEVENT\nUID:{number}\nDTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}\nDURATION:PT30M\n{rule}"
            f"SUMMARY:Meeting {number}\nLOCATION:Room {number % 40}\nDESCRIPTION:{'Some notes. ' * 5}\nEND:VEVENT\n"
        )
    return "".join([*parts, "END:VCALENDAR\n"]).encode()


def measure(label: str, work: Callable[[], object], repeats: int = REPEATS) -> None:
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"{label}: {wall:.0f} ms, {cpu:.0f} ms of CPU", flush=True)


def run(events: int, series: int) -> None:
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)
    from django.test import Client

    from skillhub.accounts.models import User
    from skillhub.personal.events import actions
    from skillhub.tools.base import ToolContext
    from skillhub.tools.own_calendar import TOOLS

    user, content = (
        User.objects.create(email="bench@example.com", time_zone="Europe/Berlin"),
        calendar_file(events, series),
    )
    measure(f"Import of {events:,} events", lambda: actions.import_file(io.BytesIO(content), actor=user), 1)

    def query() -> str:
        return str(TOOLS[0].run(ToolContext(uuid.uuid4(), 30, user), {"start": WEEK, "days": 7}))

    measure(f"A week's query, finding {json.loads(query())['event_count']}", query)
    (client := Client(headers={"host": "localhost"})).force_login(user)
    assert b"Meeting" in client.get("/calendar", {"day": WEEK}).content
    measure("That week's page", lambda: client.get("/calendar", {"day": WEEK}), 5)
    measure("A search", lambda: client.get("/calendar", {"q": "meeting 4711"}), 5)
    measure("Export", lambda: client.get("/calendar/export"), 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=50_000)
    parser.add_argument("--series", type=int, default=500)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SKILLHUB_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="skillhub.settings")
        run(**vars(parser.parse_args()))
