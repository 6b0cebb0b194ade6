"""Times a large address book in this process, on a new instance. Prints the CPU time of each step.

python -m bench.contacts [CONTACTS]
"""

import os
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial

import django

NAMES = ("José García", "Bo Li", "张三", "Siobhán O’Brien", "Jörg Müller")


def card(number: int) -> str:
    name, phone = f"{NAMES[number % len(NAMES)]} {number}", f"+1 202 {number:07}"
    lines = f"FN:{name}\nTEL;TYPE=CELL:{phone}\nEMAIL:p{number}@example.com\nORG:Firm {number % 300}\nNOTE:Met in May"
    photo = "PHOTO;ENCODING=b:" + "\n ".join(["QUJD" * 18] * 150) + "\n" if number % 10 == 0 else ""
    return f"BEGIN:VCARD\nVERSION:3.0\n{lines}\n{photo}END:VCARD\n"


def report(what: str, work: Callable[[], object], repeats: int = 9) -> None:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    print(f"{what}: {sorted(times)[repeats // 2] * 1000:,.0f} ms")


def measure(count: int) -> None:
    from django.core.management import call_command
    from django.test import Client

    from skillhub.accounts import actions as accounts
    from skillhub.personal import permissions
    from skillhub.personal.contacts import transfer
    from skillhub.personal.contacts.access import book_of
    from skillhub.personal.models import Kind
    from skillhub.tools.base import ToolContext
    from skillhub.tools.contacts import TOOLS

    call_command("migrate", verbosity=0)
    accounts.open_instance()
    user, client = accounts.add_user("bench@example.com", "a long bench password"), Client(SERVER_NAME="localhost")
    permissions.grant(user, Kind.CONTACTS)
    client.force_login(user)
    book, data, (search, upsert, _) = book_of(user), "".join(map(card, range(count))).encode(), TOOLS
    report(f"Import {count:,} contacts, {len(data) / 2**20:.0f} MB", partial(transfer.import_file, book, data), 1)
    report("Import them again", partial(transfer.import_file, book, data), 1)
    report("Export", lambda: sum(map(len, transfer.export_file(book))), 1)
    for query in ("garcia 125", "张三", "0142", "+1 202 0000142", "nobody"):
        report(f"Search for {query}", partial(search.run, ToolContext(uuid.uuid4(), 30, user), {"query": query}))
    report("Plan a new contact", partial(upsert.plan, user, {"name": "Cy", "phone": "555 0100", "email": "c@d.org"}))
    for path in ("/contacts", "/contacts?page=300", "/contacts?q=muller"):
        assert client.get(path).status_code == 200
        report(f"GET {path}", partial(client.get, path))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="skillhub.settings", SKILLHUB_DATA_DIR=folder, SKILLHUB_MODEL_SEARCH=""
        )
        django.setup()
        measure(int(sys.argv[1]) if sys.argv[1:] else 20_000)
