import sqlite3
from contextlib import closing

import psycopg


def done(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(result):
    assert (result.returncode, result.stderr.count("Error: "), "Traceback" in result.stderr) == (1, 1, False), result
    return result.stderr


def sql(hub, statement):
    url = hub.environment.get("DATABASE_URL")
    with closing(psycopg.connect(url) if url else sqlite3.connect(hub.data / "skillhub.sqlite3", 20)) as database:
        cursor = database.execute(statement)
        rows = cursor.fetchall() if cursor.description else None
        database.commit()
        return rows
