"""Every route, as a stranger and as another user."""

import importlib
import pkgutil
import re
from pathlib import Path

from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.test import Client
from django.utils import timezone

from skillhub import urls
from skillhub.chat import actions
from skillhub.connectors.models import ChatModel
from skillhub.library import drafts
from skillhub.library.models import Skill
from skillhub.sharing.models import Listing, Proposal
from skillhub.teams.actions import create_team
from skillhub.transfer.models import Import
from tests.support.processes import PASSWORD

ROUTES = ["/" + route for _, route, *_ in extract_views_from_urlpatterns(urls.urlpatterns)]
OWNED = [
    importlib.import_module(f"tests.apps.owned.{each.name}")
    for each in pkgutil.iter_modules([str(Path(__file__).parent / "owned")])
]
ADMIN = {route for route in ROUTES if route.startswith("/models")}.union(
    *(getattr(each, "ADMIN", ()) for each in OWNED)
)
PUBLIC = {"/healthz", "/setup", "/sign-in", "/api/v1/", "/api/v1/docs", "/api/v1/openapi.json"}
PUBLIC = PUBLIC.union(*(getattr(each, "PUBLIC", ()) for each in OWNED))
BODY = {
    "text": "# Mine\nNow.",
    "enabled": True,
    "approve": True,
    "email": "a@example.com",
    "role": "member",
    "name": "n",
    "kind": "host",
    "value": "a.example",
}


def team_ids(user):
    team = create_team("Acme", actor=user)
    skill = Skill.objects.create(team=team, slug="tone", name="Tone")
    skill.current, content = (skill.versions.create(number=number, text="# Tone\nBe brief.") for number in (1, 0))
    skill.save()
    Listing.objects.create(skill=skill, author=user, kind="content", published_at=timezone.now())
    proposal = Proposal.objects.create(skill=skill, content=content, base=skill.current, proposer=user)
    return {"team_id": team.pk, "shared_skill_id": skill.pk, "proposal_id": proposal.pk}


def addresses(call, routes):
    """A route with a kind of id that is not listed here, or by a module in `owned`, fails the test."""
    chat = call.turn.chat
    ids = {
        "chat_id": chat.pk,
        "turn_id": call.turn_id,
        "call_id": call.pk,
        "skill_id": call.skill_version.skill_id,
        "tool_id": chat.owner.customtool_set.get().pk,
        "token_id": chat.owner.tokens.get().pk,
        "draft_id": drafts.start(chat.owner).pk,
        "import_id": Import.objects.create(owner=chat.owner).pk,
        "number": 1,
        "model_id": ChatModel.objects.create(name="m").pk,
    }
    ids |= team_ids(chat.owner)
    for module in OWNED:
        ids |= module.ids(chat.owner) if hasattr(module, "ids") else {}
    return [re.sub(r"<\w+:(\w+)>", lambda found: str(ids[found[1]]), route) for route in routes]


def statuses(client, address):
    replies = [
        getattr(client, verb)(address, BODY, content_type="application/json")
        for verb in ("get", "post", "put", "patch", "delete")
    ]
    return {reply.status_code for reply in replies} - {405}


def test_a_stranger_reaches_only_the_public_routes(call):
    for address in addresses(call, set(ROUTES) - PUBLIC):
        assert statuses(Client(), address) == ({401} if address.startswith("/api/") else {302}), address
    call.refresh_from_db()
    assert call.state == "pending"


def test_what_belongs_to_someone_else_is_not_found_even_by_an_administrator(call, join):
    admin = join("root", is_admin=True)
    for address in addresses(call, [route for route in ROUTES if "<" in route and route not in ADMIN | PUBLIC]):
        assert statuses(admin.client, address) == {404}, address


def test_only_an_administrator_manages_models(call, ada):
    for address in addresses(call, ADMIN):
        assert statuses(ada.client, address) == {403}, address


def test_someone_elses_skill_cannot_be_listed_or_pinned(call, join):
    bo, skill = join("bo"), call.skill_version.skill_id
    assert bo.api("get", "skills?q=diary").json() == {"items": [], "count": 0}
    assert bo.api("post", "chats", {"skills": [skill]}).status_code == 404
    assert bo.client.post(f"/chats/{actions.create_chat(actor=bo).pk}/pins/{skill}", {"pinned": 1}).status_code == 404


def test_a_session_does_not_open_the_api_nor_a_deactivated_users_token(ada):
    assert ada.client.get("/api/v1/skills", headers={"Authorization": ""}).status_code == 401
    ada.is_active = False
    ada.save()
    assert ada.api("get", "skills").status_code == 401


def test_guessing_a_password_is_cut_short_for_that_address_alone(join):
    email = join("guessed").email

    def sign_in(password, **where):
        return Client().post("/sign-in", {"username": email, "password": password}, **where)

    for _ in range(10):
        assert b"is wrong" in sign_in("guess").content
    assert b"Too many" in sign_in(PASSWORD).content
    assert sign_in(PASSWORD, REMOTE_ADDR="127.0.0.2").status_code == 302
