"""Words that occur nowhere by chance, and the search for them in a database dump."""

import sqlite3
import subprocess
from contextlib import closing

from django.db import connection

from tests.support.processes import program

PRIVATE, PUBLISHED, SECRET = "zqxprivy", "zqxshown", "zqxhush"


def traces(dump, text):
    """The lines that hold it, as text or as bytes. Not its start, which a search index shares between words."""
    wanted = text[3:].lower()
    return [line[:300] for line in dump.lower().splitlines() if wanted in line or wanted.encode().hex() in line]


def all_rows():
    """All that this process's database holds, as text."""
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return "\n".join(str(row) for name in tables for row in cursor.execute(f'SELECT * FROM "{name}"').fetchall())


def dump_of(hub):
    if hub.team:
        return subprocess.check_output([program("pg_dump"), hub.environment["DATABASE_URL"]], text=True)
    with closing(sqlite3.connect(hub.folder / "data/skillhub.sqlite3")) as database:
        return "\n".join(database.iterdump())
