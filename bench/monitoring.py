"""What the log, the metrics and the meter cost, in CPU time: `python -m bench.monitoring 2>/dev/null`."""

import os
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from uuid import uuid4

USERS, DAYS = 1000, 90


def measure(name: str, work: Callable[[], object], times: int) -> None:
    work()
    began = time.process_time()
    for _ in range(times):
        work()
    print(f"{name}: {(time.process_time() - began) / times * 1000:.3f} ms")


def main() -> None:
    from skillhub.cli.instance import open_instance

    open_instance()
    from django.test import Client
    from django.utils import timezone

    from skillhub.accounts.models import User
    from skillhub.chat import observing
    from skillhub.chat.models import Chat, Outcome, Turn
    from skillhub.metering import limits
    from skillhub.metering.meter import Count, add_use
    from skillhub.metering.models import Purpose, Use
    from skillhub.monitoring import exposition, heartbeat

    users = User.objects.bulk_create(User(email=f"{n}@example.com", is_admin=not n) for n in range(USERS))
    days = [timezone.now().date() - timedelta(days=back) for back in range(DAYS)]
    counts = {"model": "m", "purpose": "chat", "calls": 9, "input": 9000, "output": 900, "estimated": 0}
    Use.objects.bulk_create(Use(user=user, day=day, **counts) for user in users for day in days)
    admin, client = users[0], Client()
    chat, turn = Chat(pk=uuid4(), owner=admin), Turn(pk=1, created_at=timezone.now())
    client.force_login(admin)

    def told() -> None:
        observing.turn_began(chat, turn)
        observing.first_text(turn)
        observing.turn_ended(chat, turn, Outcome.DONE)

    measure("A turn's own log lines and counts", told, 2000)
    measure("Saving a reply's tokens", lambda: add_use(admin.pk, "m", Purpose.CHAT, Count(9), Count(9)), 200)
    measure("Checking, with no limit", lambda: limits.objection(admin), 500)
    limits.set_limit(None, 10**9, "month", actor=admin)
    measure("Checking, with a limit", lambda: limits.objection(admin), 500)
    measure("A heartbeat", heartbeat.beat, 50)
    measure("A scrape", exposition.text, 20)
    last_month = days[0].replace(day=1) - timedelta(days=1)
    measure(f"A whole month's page, {USERS:,} users", lambda: client.get(f"/admin/usage?month={last_month:%Y-%m}"), 5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"SKILLHUB_DATA_DIR": folder, "SKILLHUB_LOG_LEVEL": "info", "SKILLHUB_MODEL_SEARCH": ""}
        main()
