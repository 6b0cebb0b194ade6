"""Times indexing and searching one user's chats, inside this process and on a new instance.

    python -m bench.chat_search [--chats 5000] [--messages 100000]

The text is made up, with words as unevenly spread as a language's. With DATABASE_URL and REDIS_URL set, it uses those,
and they should be empty.
"""

import argparse
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate

import django

EMAIL, CHANCE = "bench@example.com", random.Random(1)
WORDS = ["the", *("".join(CHANCE.choices(string.ascii_lowercase, k=CHANCE.randint(3, 9))) for _ in range(50_000))]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
CHARACTERS = "".join(map(chr, range(0x4E00, 0x5200)))


def text(length: int) -> str:
    if CHANCE.random() < 0.1:
        return "会议记录" + "".join(CHANCE.choices(CHARACTERS, k=length))
    return " ".join(CHANCE.choices(WORDS, cum_weights=WEIGHTS, k=length))


def measure(label: str, work: Callable[[], object], repeats: int = 1) -> None:
    times, cpu = [], time.process_time()
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    cpu = (time.process_time() - cpu) * 1000 / repeats
    print(f"{label}: median {statistics.median(times):,.0f} ms, CPU here {cpu:,.0f} ms", flush=True)


def main(options: argparse.Namespace, data: str) -> None:
    os.environ.update(SKILLHUB_DATA_DIR=data, SKILLHUB_PASSWORD="a long bench password", SKILLHUB_MODEL_SEARCH="")
    subprocess.run([sys.executable, "-m", "skillhub", "adduser", EMAIL], check=True, stdout=subprocess.DEVNULL)
    os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
    django.setup()
    from django.db import transaction

    from skillhub.accounts.models import User
    from skillhub.chat import indexing, search
    from skillhub.chat.models import Chat, Step, Turn

    user = User.objects.get()
    with transaction.atomic():
        for chat in Chat.objects.bulk_create(Chat(owner=user, title=text(6), revision=1) for _ in range(options.chats)):
            count = options.messages // options.chats // 2
            turns = [Turn(chat=chat, text=text(20), state="ended", revision=1) for _ in range(count)]
            Step.objects.bulk_create(
                Step(turn=turn, number=1, text=text(150)) for turn in Turn.objects.bulk_create(turns)
            )
    measure("Indexing everything", lambda: indexing.catch_up(seconds=3600))
    for query in ("the", WORDS[40][:3], f"{WORDS[50]} {WORDS[300]}", WORDS[-1], "会议记录", "一", "nothingmatches"):
        measure(f"Search {query}", partial(search.find, user, query), 10)
    measure("Merging the index after an erasure", indexing.compact)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("chats", 5000), ("messages", 100_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), temporary)
