"""Imports Skillhub once, then forks a `skillhub` command for each line of input and prints its pid.

Most of a start is imports, and a long run starts hundreds of processes. The arguments name guards to remove.
"""

import gc
import os
import signal
import sys
from importlib import import_module

import django
from django.conf import settings
from django.db.migrations.loader import MigrationLoader
from django.template.loader import get_template
from django.urls import get_resolver

from skillhub.cli import main
from tests.faults.guards import REMOVALS


def become(arguments):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.argv = ["skillhub", *arguments]
    main()
    sys.exit()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
    django.setup()
    for module in ("skillhub.server.serve", settings.ROOT_URLCONF, *settings.CELERY_IMPORTS):
        import_module(module)
    MigrationLoader(None)
    get_resolver().reverse_dict  # noqa: B018
    for page in ("chat/turn.html", "chat/call.html"):
        get_template(page)
    gc.freeze()
    for guard in sys.argv[1:]:
        REMOVALS[guard]()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps them.
    for line in sys.stdin:
        if not (pid := os.fork()):
            become(line.split())
        print(pid, flush=True)
