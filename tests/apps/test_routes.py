"""Every route of the pages, the API and the socket, as each kind of person. `routes.txt` says who may use which."""

import importlib
import pkgutil
import re
import socket
from functools import cache
from pathlib import Path

from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.db import connection, transaction
from django.test import Client

from skillhub import urls
from skillhub.connectors.models import ChatModel
from skillhub.library import drafts
from skillhub.server import asgi
from skillhub.sharing import proposals
from skillhub.teams import actions as teams
from skillhub.transfer.models import Import
from tests.support.library import publish
from tests.support.replies import api_document, route_of

HERE = Path(__file__).parent
VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
IN_TEAM = ["member", "maintainer", "owner"]
SIGNED_IN = ["another user", "another team's owner", "administrator", *IN_TEAM]
# The team's owner also owns all the private rows. She proposed the proposal and wrote the team's skill.
ALLOWED = {
    "anyone": ["stranger", *SIGNED_IN],
    "signed-in": SIGNED_IN,
    "member": IN_TEAM,
    "maintainer": IN_TEAM[1:],
    "reviewer": ["maintainer"],
    "owner": ["owner"],
    "admin": ["administrator"],
    "feed": [],  # Only a feed's secret opens it, and never a session or a token.
}
# Enough for each form and schema to be valid, so that a refusal can only be about who asks.
BODY = {
    "text": "# Mine\nNow.",
    "name": "Acme",
    "email": "outsider@example.com",
    "role": "member",
    "reason": "Old.",
    "kind": "host",
    "value": "a.example",
    "address": "https://git.example/skills",
    "version": 1,
    "days": 7,
    "tokens": 1000,
    "minutes": 60,
    "enabled": True,
    "approve": True,
    "recommended": True,
    "allowed": True,
    "follows": True,
}
FILES = {"a.md": b"Private"}
_UPKEEP = re.compile(
    r'UPDATE "accounts_apitoken"|\w+ (INTO )?"django_session"|SELECT|(RELEASE |ROLLBACK TO )?SAVEPOINT'
)


def table():
    rows = [line.split() for line in (HERE / "routes.txt").read_text().splitlines() if line[:1] == "/"]
    return {route: dict(rule.split("=") for rule in rules) for route, *rules in rows}


def people_and_ids(call, join):
    ada = call.turn.chat.owner
    people = {
        "owner": None,
        **{who: join(re.sub(r"\W", "", who), is_admin=who == "administrator") for who in SIGNED_IN[:-1]},
    }
    join("outsider")
    team = teams.create_team("Acme", actor=ada)
    shared = publish(team, "# Tone\nBe brief.", ada, FILES)
    teams.create_team("Rival", actor=people["another team's owner"])
    for role in IN_TEAM[:-1]:
        teams.join(team, people[role], role, accepted=True)
    ids = {
        "chat_id": call.turn.chat_id,
        "turn_id": call.turn_id,
        "call_id": call.pk,
        "skill_id": call.skill_version.skill_id,
        "tool_id": ada.customtool_set.get().pk,
        "token_id": ada.tokens.get().pk,
        "draft_id": drafts.start(ada, files=FILES).pk,
        "import_id": Import.objects.create(owner=ada).pk,
        "number": 1,
        "model_id": ChatModel.objects.get_or_create(name="m")[0].pk,
        "team_id": team.pk,
        "shared_skill_id": shared.pk,
        "proposal_id": proposals.propose_content(
            team, "# Tone\nBe kind.", FILES, actor=ada, skill=shared, base=shared.current
        ).pk,
    }
    for module in pkgutil.iter_modules([str(HERE / "owned")]):
        ids |= importlib.import_module(f"tests.apps.owned.{module.name}").ids(ada)
    return people, ids


@cache
def body_for(verb, address):
    """The API refuses a field that a route does not know."""
    if not address.startswith("/api/"):
        return BODY
    document, route = api_document(), route_of(address)
    taken = document["paths"].get(route, {}).get(verb.lower(), {}).get("requestBody")
    shapes = [document["components"]["schemas"][name] for name in re.findall(r"schemas/(\w+)", str(taken))]
    return {name: value for name, value in BODY.items() if any(name in shape["properties"] for shape in shapes)}


def attempt(client, verb, address, owner):
    """The status, and whether anything was written. Whatever was, is taken back."""
    statements, cookies = [], client.cookies.output(header="", attrs=[], sep=";")

    def note(run, sql, *rest):
        statements.append(sql)
        return run(sql, *rest)

    as_json = {"content_type": "application/json"} if address.startswith("/api/") or verb not in VERBS[:2] else {}
    with transaction.atomic(), connection.execute_wrapper(note):
        for undone in ("delete", "remove") if address.endswith("/restore") else ():
            owner.post(address.removeprefix("/api/v1").replace("restore", undone))
        statements.clear()
        body = {"path": "a.md"} if verb == "GET" else body_for(verb, address)
        reply = getattr(client, verb.lower())(address, body, **as_json)
        wrote = any(not _UPKEEP.match(sql) for sql in statements)
        transaction.set_rollback(True)
    client.cookies.load(cookies)  # Signing out would forget them.
    to_sign_in = reply.status_code == 302 and reply.url.startswith("/sign-in?next=")
    return 401 if to_sign_in else reply.status_code, wrote


@async_to_sync
async def connect(client, address):
    session = client.cookies.get(settings.SESSION_COOKIE_NAME)
    cookie = f"{session.key}={session.value}" if session else ""
    headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookie.encode())]
    peer = ApplicationCommunicator(
        asgi.sockets(), {"type": "websocket", "path": address, "query_string": b"", "headers": headers}
    )
    await peer.send_input({"type": "websocket.connect"})
    accepted = (await peer.receive_output(20))["type"] == "websocket.accept"
    await peer.send_input({"type": "websocket.disconnect", "code": 1000})
    await peer.wait(20)
    return 101 if accepted else 404, False


def refusals(who, level, verb):
    if level == "feed" or verb == "SOCKET":
        return {401, 404}
    if who == "stranger":
        return {401}
    if level == "admin":
        return {403}
    return {403, 404} if who in IN_TEAM else {404}  # Outsiders do not learn that it exists.


def test_each_route_lets_in_only_those_whom_it_is_for(ada, call, join, monkeypatch):
    def no_network(host, *rest, look_up=socket.getaddrinfo, **options):
        if host != "127.0.0.1":  # Where team mode's Redis is.
            raise socket.gaierror
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    monkeypatch.setattr("channels.db.close_old_connections", lambda: None)  # The test's rows are in this connection.
    for module in ("chat", "webapp"):
        monkeypatch.setattr(f"skillhub.{module}.consumer.in_database", lambda work, *given: sync_to_async(work)(*given))
    routes = {f"/{route}" for _, route, *_ in extract_views_from_urlpatterns(urls.urlpatterns)}
    rules = table()
    assert rules.keys() == routes | {f"/{route}" for route in asgi.CONSUMERS}, "Say in routes.txt who may use it."

    people, ids = people_and_ids(call, join)
    clients = {"stranger": Client(), **{who: (person or ada).client for who, person in people.items()}}
    wrong = []
    for route, levels in rules.items():
        address = re.sub(r"<\w+:(\w+)>", lambda found: str(ids[found[1]]), route)
        for verb in ["SOCKET"] if "SOCKET" in levels else VERBS:
            level = levels.get(verb) or levels.get("*")
            # A verb that is not listed must be turned away even from those with the most rights.
            for who in clients if level else ["owner", "administrator"]:
                status, wrote = (
                    connect(clients[who], address)
                    if verb == "SOCKET"
                    else attempt(clients[who], verb, address, clients["owner"])
                )
                if not level:
                    is_right = status in (403, 404, 405) and not wrote
                elif who in ALLOWED[level]:
                    is_right = status not in (401, 403) and status < 500
                else:
                    is_right = status in refusals(who, level, verb) | {405} and not wrote
                if not is_right:
                    wrong.append(f"{verb} {route} as {who}: {status}{', and it wrote' * wrote}")
    assert wrong == []
