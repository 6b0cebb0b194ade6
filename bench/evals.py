"""The CPU that skills' tests cost, apart from a model. Run: python -m bench.evals"""

import json
import os
import tempfile
import time

import django
from django.core.management import call_command

WORDS = "invoice garden ticket recipe flight lease piano vaccine harbour ledger parcel tutor".split()  # noqa: SIM905


def text_of(number: int) -> str:
    a, b = WORDS[number % 12], WORDS[number // 12 % 12]
    examples = json.dumps([f"{verb} the {a} for {b} k{number}" for verb in ("Find", "Book", "Check")])
    return f"---\nname: s{number}\ndescription: Handles {a} and {b} k{number}.\nexamples: {examples}\n---\nHelp.\n"


def measure() -> None:
    from django.db import transaction

    from skillhub.accounts.models import User
    from skillhub.evals import actions, tasks
    from skillhub.evals.models import Run
    from skillhub.library import actions as library
    from skillhub.sharing import proposals
    from skillhub.teams import actions as teams

    def report(title: str) -> None:
        run, began = Run.objects.get(state="queued"), time.process_time()
        tasks.run_tests(str(run.pk))
        spent = time.process_time() - began
        run.refresh_from_db()
        print(
            f"{title}: {spent:.2f} s of CPU, {run.state}, {run.total} results, {run.neighbours_tried} others' messages"
        )

    user = User.objects.create(email="ada@example.com")
    for count in (10, 100, 1000):
        queries = [{"query": f"Find the {WORDS[at % 12]} number {at}", "should_trigger": True} for at in range(count)]
        skill = library.create_skill(text_of(count), actor=user, files={"evals/t.json": json.dumps(queries).encode()})
        actions.start(skill.version, actor=user)
        report(f"{count} trigger messages")
    for size in (100, 1000):
        team = teams.create_team(f"Of {size}", actor=user)
        with transaction.atomic():
            for number in range(size):
                proposals.propose_content(team, text_of(number), {}, actor=user)
        teams.change_team(team, actor=user, tests_required=True)
        proposals.propose_content(team, text_of(size), {}, actor=user)
        report(f"A proposal to a library of {size}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SKILLHUB_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="skillhub.settings")
        os.environ.setdefault("SKILLHUB_EMBEDDING_MODEL", "off")
        django.setup()
        call_command("migrate", verbosity=0)
        measure()
