"""The `skillhub` command, made to crash on the word "crash" in the ways that quote what was being worked on.

Each error's own text goes to the file `quoted`, so that a test can see what the log had to leave out.
"""

import asyncio
import logging
import os
import threading
import warnings
from pathlib import Path

import django
import pydantic

os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
django.setup()

from django.db import connection  # noqa: E402

from skillhub import cli  # noqa: E402
from skillhub.chat import actions, leases, tasks  # noqa: E402
from skillhub.core import hints  # noqa: E402
from skillhub.tools.http import HttpTool  # noqa: E402


def in_the_database(text):
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT accounts_user."{text}" FROM accounts_user')


def in_pydantic(text):
    pydantic.TypeAdapter(int).validate_python(text)


def everywhere(text):
    async def forgotten():
        int(text)

    logging.getLogger("library").warning(f"Cannot read {text}")
    logging.getLogger("library").warning("Cannot read %r", text)
    warnings.warn(text, stacklevel=1)
    hints.loop().call_soon_threadsafe(lambda: asyncio.ensure_future(forgotten()))
    threading.Thread(target=lambda: {}[text]).start()
    int(text)


def sabotage(owner, name, text_of, crash):
    real = getattr(owner, name)

    def broken(*arguments, **options):
        if f"crash_{name}" in (text := text_of(*arguments)):
            try:
                crash(text)
            except Exception as error:
                with Path("quoted").open("a") as file:
                    print(repr(str(error)), file=file)
                raise
        return real(*arguments, **options)

    setattr(owner, name, broken)


sabotage(actions, "checked_message", lambda text: text, everywhere)
sabotage(leases, "finish_step", lambda turn, reply, *_: reply.text, in_the_database)
sabotage(HttpTool, "run", lambda tool, context, arguments: arguments.get("title", ""), in_pydantic)
sabotage(tasks, "_carry_out", lambda call: call.arguments.get("title", ""), in_the_database)
cli.main()
