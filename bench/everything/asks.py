"""One of everything, and a request for each verb of each route in the URL configuration."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.admindocs.views import extract_views_from_urlpatterns

from bench.everything.crowd import WORDS, Ids, lines
from skillhub import urls
from skillhub.chat.actions import create_chat
from skillhub.chat.models import Chat
from skillhub.feeds.actions import create_feed
from skillhub.feeds.grants import NEVER, Granter
from skillhub.feeds.tasks import catch_up
from skillhub.library.models import Skill
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.events.ics.document import parse_item
from skillhub.teams.models import Team
from tests.apps import conftest, test_routes

COMMON, RARE = WORDS[0], WORDS[500]
SEARCHES = [f"q={COMMON}", f"q={RARE}", "q=re"]
LOGS = ["", "outcome=denied", "skill={shared_skill_id}"]
# The queries to try, where the bare address is not the only way to ask.
QUERIES = {
    "/skills": ["", "page=150", *SEARCHES],
    "/api/v1/skills": ["", *SEARCHES],
    "/library": ["", "page=150", "sort=use", "sort=newest", f"tag={COMMON}", "type=device", *SEARCHES],
    "/api/v1/library": ["", *SEARCHES],
    "/reviews": [f"show={tab}" for tab in ("waiting", "mine", "open", "decided")],
    "/chats/suggestions": ["", "q=re"],
    "/chats/search": ["", *SEARCHES],
    "/api/v1/chats/search": SEARCHES,
    "/calendar": ["day=2030-05-06", "q=meeting"],
    "/calendar/event": ["id={event_id}"],
    "/feed-files/skill.zip": ["grant={skill_grant}"],
    "/feed-files/plugin.zip": ["grant={plugin_grant}"],
    "/contacts": ["", "q=muller"],
    **dict.fromkeys(["/audit", "/admin/audit", "/teams/<int:team_id>/audit"], LOGS),
}
# Where the route tests' body would be refused.
SKILL = f"---\nname: timed\ndescription: A skill of 10 KB.\n---\n{lines(105)}"
BODIES: dict[str, dict[str, Any]] = {}
EVENT = "BEGIN:VEVENT\nUID:one\nDTSTART:20300506T090000Z\nSUMMARY:Meeting\nEND:VEVENT\n"
OTHER_CHATS = {"long chat": "long_chat_id", "long answer": "long_answer_chat_id"}


@dataclass(frozen=True)
class Ask:
    label: str
    verb: str
    address: str
    who: str
    body: dict[str, Any]


def one_of_everything() -> tuple[dict[str, Any], Ids]:
    """Those who ask, and an id for each kind that a route takes."""
    owner = conftest.joined("ada", is_admin=True)
    people, ids = test_routes.people_and_ids(conftest.waiting_call(owner), conftest.joined)
    ids |= {name: create_chat(actor=owner).pk for name in OTHER_CHATS.values()}
    Chat.objects.filter(pk__in=[ids[name] for name in OTHER_CHATS.values()]).update(title="Long", revision=1)
    feed, ids["feed_secret"] = create_feed(Team.objects.get(pk=ids["team_id"]), "Bench", actor=owner)
    catch_up(feed.team)
    version = Skill.objects.get(pk=ids["shared_skill_id"]).version
    ids |= {f"{kind}_grant": Granter(feed, kind, NEVER).grant(version.pk) for kind in ("skill", "plugin")}
    ids["event_id"] = OwnCalendar(owner).store.add(parse_item(EVENT, ZoneInfo("UTC")))
    return people | {"owner": owner}, ids


def every_ask(ids: Ids) -> Iterator[Ask]:
    rules = test_routes.table()
    for route in sorted({f"/{route}" for _, route, *_ in extract_views_from_urlpatterns(urls.urlpatterns)}):
        name, levels = re.sub(r"<\w+:(\w+)>", r"{\1}", route), rules.get(route, {"GET": "owner"})
        verbs = {verb.replace("*", "GET"): level for verb, level in levels.items()}
        if f"POST {name}" in BODIES:
            verbs.setdefault("POST", "owner")
        for verb, level in verbs.items():
            who, label = {"reviewer": "maintainer", "feed": "feed"}.get(level, "owner"), f"{verb} {name}"
            address = name.format_map(ids)
            if verb != "GET":
                yield Ask(label, verb, address, who, BODIES.get(label) or test_routes.body_for(verb, address))
                continue
            for query in QUERIES.get(route, ["path=a.md" * route.endswith("/file")]):
                end = query and f"?{query}"
                yield Ask(label + end, verb, address + end.format_map(ids), who, {})
            for what, key in OTHER_CHATS.items() if "{chat_id}" in name else ():
                yield Ask(f"{label} ({what})", verb, name.format_map(ids | {"chat_id": ids[key]}), who, {})
