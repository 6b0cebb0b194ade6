"""Times `skillhub backup`, `restore` and `rotatekey` on a large new instance, and reports their CPU time and memory.

    python -m bench.backup [--skills 10000] [--turns 100000] [--files-mib 200]

With DATABASE_URL naming an empty database, it also moves the instance there and backs that up.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import django

from bench.chat_search import CHANCE, text


def fill(options: argparse.Namespace) -> None:
    django.setup()
    from django.db import connection, transaction

    from skillhub.accounts.models import User
    from skillhub.chat import indexing
    from skillhub.chat.models import Chat, Step, Turn
    from skillhub.files.models import Chunk, Content
    from skillhub.library.actions import create_skill
    from skillhub.server.prepare import prepare_database
    from skillhub.tools.actions import Definition, create_tool

    prepare_database()
    with transaction.atomic():
        users = User.objects.bulk_create(User(email=f"user{number}@example.com") for number in range(100))
        for number in range(options.skills):
            skill, owner = f"---\nname: s{number}\ndescription: {text(20)}\n---\n{text(300)}", users[number % 100]
            create_skill(skill, actor=owner, files={"notes.md": text(200).encode()})
            if number % 10 == 0:
                create_tool(Definition(f"t{number}", "https://a.example/key", headers="X-Key: key"), actor=owner)
        for number in range(options.turns // 20):
            chat = Chat.objects.create(owner=users[number % 100], title=text(6), revision=1)
            turns = Turn.objects.bulk_create(
                Turn(chat=chat, text=text(25), state="ended", revision=1) for _ in range(20)
            )
            answers = [(turn, text(120)) for turn in turns]
            Step.objects.bulk_create(Step(turn=turn, number=1, text=each, html=each) for turn, each in answers)
        for _ in range(options.files_mib):
            content = Content.objects.create(owner=users[0], size=2**20, state="read")
            Chunk.objects.create(content=content, data=CHANCE.randbytes(2**20))
    indexing.catch_up(seconds=3600)
    connection.close()


def run(label: str, *arguments: str, **environment: str) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "skillhub", *arguments], env=os.environ | environment)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    print(f"{label}: {seconds:.1f} s, CPU {cpu:.1f} s, peak {peak:.0f} MiB", flush=True)


def main(options: argparse.Namespace, folder: Path) -> None:
    postgresql, file = os.environ.pop("DATABASE_URL", ""), str(folder / "backup")
    os.environ.update(SKILLHUB_DATA_DIR=str(folder / "first"), SKILLHUB_EMBEDDING_MODEL="off")
    os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
    filler = get_context("spawn").Process(target=fill, args=[options])  # A child's peak starts at its parent's size.
    filler.start()
    filler.join()
    assert filler.exitcode == 0
    run("Backup of SQLite", "backup", file)
    sizes = [path.stat().st_size / 2**20 for path in (folder / "first/skillhub.sqlite3", Path(file))]
    print("The database has {:,.0f} MiB, and the backup {:,.0f} MiB".format(*sizes), flush=True)
    run("Restore into SQLite", "restore", file, SKILLHUB_DATA_DIR=str(folder / "second"))
    run("Rotation", "rotatekey")
    if postgresql:
        run("Restore into PostgreSQL", "restore", file, DATABASE_URL=postgresql)
        run("Backup of PostgreSQL", "backup", file, DATABASE_URL=postgresql)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--files-mib", type=int, default=200)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
