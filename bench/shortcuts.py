"""Times the schedules' sweep in this process, on a new instance. Prints the CPU time of each step.

python -m bench.shortcuts [USERS]
"""

import os
import sys
import tempfile
from datetime import timedelta

import django

from bench.contacts import report


def measure(users: int) -> None:
    from django.core.management import call_command
    from django.utils import timezone

    from skillhub.accounts.models import User
    from skillhub.shortcuts.actions import MAX_SCHEDULES
    from skillhub.shortcuts.models import Run, Shortcut
    from skillhub.shortcuts.sweep import BATCH, follow_zones, sweep_shortcuts

    call_command("migrate", verbosity=0)
    owners = User.objects.bulk_create(User(email=f"{number}@example.com") for number in range(users))
    timing, tomorrow = {"repeat": "daily", "time": "09:00"}, timezone.now() + timedelta(days=1)
    Shortcut.objects.bulk_create(
        Shortcut(owner=owner, name=str(number), prompt="Brief me", timing=timing, zone="UTC", next_at=tomorrow)
        for owner in owners
        for number in range(MAX_SCHEDULES)
    )
    report(f"A round with none of {users * MAX_SCHEDULES:,} schedules due", sweep_shortcuts)
    report("Looking for changed time zones", follow_zones)
    Shortcut.objects.update(next_at=timezone.now())
    report(f"A round that starts {BATCH} runs", sweep_shortcuts)
    Shortcut.objects.update(next_at=tomorrow)
    report(f"A round with {Run.objects.count():,} runs open and unchanged", sweep_shortcuts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SKILLHUB_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="skillhub.settings")
        django.setup()
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
