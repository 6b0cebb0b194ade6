"""One of everything, and a request for each verb of each route in the URL configuration."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.admindocs.views import extract_views_from_urlpatterns

from bench.everything import inputs
from bench.everything.crowd import Ids
from skillhub import urls
from skillhub.chat.actions import create_chat
from skillhub.chat.models import Chat, Turn
from skillhub.feeds.access import feed_of
from skillhub.feeds.actions import create_feed
from skillhub.feeds.grants import NEVER, Granter
from skillhub.feeds.tasks import catch_up
from skillhub.library.actions import create_skill
from skillhub.library.models import Draft, Skill
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.events.ics.document import parse_item
from skillhub.teams.models import Team
from tests.apps import conftest, test_routes

WHO_ASKS = {"reviewer": "maintainer", "feed": "feed", "anyone": "stranger"}  # Otherwise the owner of everything.
JSON_ROUTES = ("/api/", "/feed/")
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
    ids |= grants(ids)
    ids["event_id"] = OwnCalendar(owner).store.add(parse_item(inputs.EVENT, ZoneInfo("UTC")))
    ids["own_skill_id"] = create_skill("# Offer\nBe plain.", actor=owner).pk
    answered = {"state": "ended", "outcome": "done", "revision": 1, "chosen": ids["own_skill_id"]}
    ids["ended_turn_id"] = Turn.objects.create(chat=create_chat(actor=owner), text="Make an offer", **answered).pk
    Draft.objects.filter(pk=ids["draft_id"]).update(text=inputs.SKILL)
    return people | {"owner": owner}, ids


def grants(ids: Ids) -> Ids:
    """They last until the key is rotated."""
    feed, version = feed_of(ids["feed_secret"]), Skill.objects.get(pk=ids["shared_skill_id"]).version
    assert feed
    return {f"{kind}_grant": Granter(feed, kind, NEVER).grant(version.pk) for kind in ("skill", "plugin")}


def every_ask(ids: Ids) -> Iterator[Ask]:
    rules = test_routes.table()
    patterns: Any = urls.urlpatterns
    views = {f"/{route}": view for view, route, *_ in extract_views_from_urlpatterns(patterns)}
    for route, view in sorted(views.items()):
        name = re.sub(r"<\w+:(\w+)>", r"{\1}", route)
        levels = {verb.replace("*", "GET"): level for verb, level in rules[route].items()}
        if "*" in rules[route] and _takes_a_form(view):
            levels.setdefault("POST", "owner")
        for verb, level in levels.items():
            yield from _asks(verb, name, WHO_ASKS.get(level, "owner"), ids)


def _takes_a_form(view: Any) -> bool:
    view = inspect.unwrap(view)
    return hasattr(view, "view_class") or (inspect.isfunction(view) and "request.POST" in inspect.getsource(view))


def _asks(verb: str, name: str, who: str, ids: Ids) -> Iterator[Ask]:
    if name in inputs.AFTER_AN_ANSWER:
        ids = ids | {"turn_id": ids["ended_turn_id"]}
    label, address, body = f"{verb} {name}", name.format_map(ids), dict[str, Any]()
    if verb != "GET":
        is_form = not name.startswith(JSON_ROUTES)
        body = {} if who == "feed" else test_routes.body_for(verb, address) | (inputs.FIELDS if is_form else {})
        for field, value in inputs.BODIES.get(name, {}).items():
            body[field] = ids[value[1:-1]] if str(value).startswith("{") else value
    queries = inputs.QUERIES.get(name, ["path=a.md" * (verb == "GET" and name.endswith("/file"))])
    for query in queries if verb == "GET" else queries[:1]:
        end = query and f"?{query}"
        yield Ask(label + end, verb, address + end.format_map(ids), who, body)
    for what, key in OTHER_CHATS.items() if "{chat_id}" in name and verb == "GET" else ():
        yield Ask(f"{label} ({what})", verb, name.format_map(ids | {"chat_id": ids[key]}), who, body)
