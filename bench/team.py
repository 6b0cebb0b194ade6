"""Times the library, review and audit pages of a large team, on a new instance. Prints one line for each page.

    python bench/team.py [--users 1000] [--skills 10000] [--events 1000000]

The rows are made up, and written in bulk. With DATABASE_URL and REDIS_URL set, it uses those, and they should be empty.
"""

import argparse
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import django
import httpx
import psutil

EMAIL, PASSWORD, REPEATS = "bench@example.com", "a long bench password", 20
COMMAND = (sys.executable, "-m", "skillhub")
ENABLED, OPEN_PROPOSALS = 200, 300
TOOLS = {"content": "", "network": "web_search http_fetch", "device": "outlook_read_mail outlook_send_mail"}
CHANCE, NOW = random.Random(1), datetime.now(UTC)
WORDS = ["report", *("".join(CHANCE.choices("aeioubcdfglmnprst", k=7)) for _ in range(3000))]


def words(count: int) -> str:
    """Some words are far commoner than others, and "report" is in nearly every skill."""
    return " ".join(WORDS[int(len(WORDS) ** CHANCE.random()) - 1] for _ in range(count))


def add_skills(team: Any, users: list[Any], count: int) -> list[Any]:
    """Each has one version, and the approved proposal that it came from."""
    from skillhub import skillformat
    from skillhub.library import binding, models, search
    from skillhub.sharing.models import Listing, Proposal, Tag
    from skillhub.tools.built_in import BUILT_IN

    skills, versions, contents, listings = [], [], [], []
    for number in range(count):
        kind, author = CHANCE.choice(list(TOOLS)), CHANCE.choice(users)
        body = "\n".join(words(12) for _ in range(40))
        heading = f"name: {words(1)}-{number}\ndescription: {words(30)}\nallowed-tools: {TOOLS[kind]}"
        file = skillformat.parse(f"---\n{heading}\n---\n{body}\n")
        facts, bindings = models.facts_of(file), binding.look_up(file.tools, BUILT_IN, {}).bindings
        skills.append(skill := models.Skill.objects.create(team=team, slug=file.slug, bindings=bindings, **facts))
        search.index_skill(skill, body)
        same = {"skill": skill, "author": author, "text": file.text, "facts": facts, "bindings": bindings}
        versions.append(models.SkillVersion(number=1, **same))
        contents.append(models.SkillVersion(number=0, **same))
        at = NOW - timedelta(minutes=number)
        listings.append(Listing(skill=skill, author=author, kind=kind, uses=CHANCE.randrange(500), published_at=at))
    models.SkillVersion.objects.bulk_create([*versions, *contents])
    for skill, version in zip(skills, versions, strict=True):
        skill.current = version
    models.Skill.objects.bulk_update(skills, ["current"], 200)
    Listing.objects.bulk_create(listings)
    Tag.objects.bulk_create(Tag(listing=each, name=tag) for each in listings for tag in CHANCE.sample(WORDS[:60], 2))
    Proposal.objects.bulk_create(
        Proposal(skill=new.skill, content=old, published=new, proposer=new.author, state="approved", decided_at=NOW)
        for old, new in zip(contents, versions, strict=True)
    )
    return skills


def add_events(team: Any, users: list[Any], skills: list[Any], count: int) -> None:
    from skillhub.audit.models import Event, SkillUse

    def event(number: int) -> Event:
        skill = CHANCE.choice(skills)
        return Event(
            at=NOW - timedelta(days=90) * (1 - number / count),
            user=users[0] if number % 20 == 0 else CHANCE.choice(users),
            kind=CHANCE.choices(("call", "decision", "skill"), (90, 9, 1))[0],
            action="ran",
            what=CHANCE.choice(("web_search", "http_fetch", "outlook_send_mail")),
            outcome=CHANCE.choices(("done", "failed", "denied"), (96, 3, 1))[0],
            team_id=team.pk,
            skill_id=skill.pk,
            skill_name=skill.name,
            skill_version=1,
        )

    events = map(event, range(count))
    while batch := list(islice(events, 20_000)):
        Event.objects.bulk_create(batch)
    days = [NOW.date() - timedelta(days) for days in range(30)]
    SkillUse.objects.bulk_create(SkillUse(skill_id=each.pk, day=day, uses=5) for each in skills[:1000] for day in days)


def build(options: argparse.Namespace) -> tuple[str, list[str]]:
    """A token of the team's owner, and the pages to time."""
    from django.db import transaction

    from skillhub.accounts.actions import create_token
    from skillhub.accounts.models import User
    from skillhub.library.actions import set_enabled
    from skillhub.sharing import curation, proposals
    from skillhub.teams.actions import create_team
    from skillhub.teams.models import Membership

    with transaction.atomic():
        owner = User.objects.get(email=EMAIL)
        team = create_team("Acme", actor=owner)
        others = User.objects.bulk_create(User(email=f"{each}@example.com") for each in range(1, options.users))
        Membership.objects.bulk_create(
            Membership(team=team, user=each, role="member", accepted=True) for each in others
        )
        skills = add_skills(team, others, options.skills)
        add_events(team, [owner, *others], skills, options.events)
        for skill in skills[:ENABLED]:
            set_enabled(skill, True, actor=owner)
        curation.recommend(popular := skills[0], actor=owner)
        waiting = [
            proposals.propose_content(team, f"{skill.version.text}More.\n", {}, actor=CHANCE.choice(others))
            for skill in skills[:OPEN_PROPOSALS]
        ]
    started = time.perf_counter()
    proposals.approve(waiting[0], actor=owner)
    print(f"approve an update for {options.users:,} followers: {(time.perf_counter() - started) * 1000:.0f} ms")

    browsing = ["", "page=150", "sort=use", "sort=newest", f"team={team.pk}", "tag=report", "type=device"]
    browsing += [f"owner={others[0].pk}", "q=report", f"q={WORDS[500]}", "q=report&tag=report&type=device&sort=use"]
    logs = ["", "kind=skill", "outcome=denied", f"skill={popular.pk}", f"until={NOW.date() - timedelta(60)}"]
    return create_token(owner), [
        *(f"/library?{query}" for query in browsing),
        *(f"/library/{popular.pk}{part}" for part in ("", "/versions", "/settings")),
        *(f"/reviews?show={tab}" for tab in ("waiting", "mine", "open", "decided")),
        waiting[1].path,
        *("/skills", "/skills?q=report", "/chats/suggestions?q=re"),
        *(f"/api/v1/{path}" for path in ("skills", "library", "proposals", "proposals?inbox=true")),
        *(f"{log}?{query}" for log in ("/audit", f"/teams/{team.pk}/audit", "/admin/audit") for query in logs),
    ]


def time_pages(client: httpx.Client, server: psutil.Process, paths: list[str]) -> None:
    """The round trip is on loopback. The web process's CPU time holds up better on a busy machine."""
    for _ in range(600):
        with suppress(httpx.TransportError):
            client.get("/sign-in")
            break
        time.sleep(0.1)
    csrf = next(value for name, value in client.cookies.items() if "csrf" in name)
    client.post("/sign-in", data={"username": EMAIL, "password": PASSWORD}, headers={"X-CSRFToken": csrf})
    for path in paths:
        client.get(path).raise_for_status()
        before = sum(server.cpu_times()[:2])
        times = sorted(client.get(path).raise_for_status().elapsed.total_seconds() * 1000 for _ in range(REPEATS))
        cpu = (sum(server.cpu_times()[:2]) - before) * 1000 / REPEATS
        figures = f"median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms, CPU {cpu:.0f} ms"
        print(f"GET {path.removesuffix('?')}: {figures}", flush=True)


def main(options: argparse.Namespace, data: str) -> None:
    os.environ.update(SKILLHUB_DATA_DIR=data, SKILLHUB_PASSWORD=PASSWORD, SKILLHUB_MODEL_SEARCH="")
    subprocess.run([*COMMAND, "adduser", EMAIL, "--admin"], check=True, stdout=subprocess.DEVNULL)
    os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
    django.setup()
    token, paths = build(options)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {token}"}, timeout=60)
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            time_pages(client, psutil.Process(server.pid), paths)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("users", 1000), ("skills", 10_000), ("events", 1_000_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), temporary)
