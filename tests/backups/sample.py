"""An instance with a row in every table. Import it after Django is set up.

A new model needs a row here, or in `support/planting.py`. Later versions open what this wrote, at any date, so nothing
in it may fall due or reach out by itself.
"""

import uuid
from datetime import UTC, datetime

from django.apps import apps
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.utils import timezone

from skillhub.accounts import actions as accounts
from skillhub.chat import actions as chats
from skillhub.chat import indexing
from skillhub.files import workspace
from skillhub.library import actions as library
from skillhub.library import drafts
from skillhub.library.models import Skill
from skillhub.providers import Call
from tests.backups.facts import ACCESS_TOKEN, ADA, ANSWER, BINARY, QUESTION
from tests.support.planting import answer, make, plant, skill_text
from tests.support.processes import PASSWORD

NEVER = datetime(2200, 1, 1, tzinfo=UTC)


def rows(label):
    return apps.get_model(label).objects


@transaction.atomic
def fill():
    """Returns what the tests cannot know beforehand."""
    library.sync_built_in_skills()
    ada = accounts.add_user(ADA, PASSWORD, is_admin=True)
    plant(planted := accounts.add_user("planted@example.com", PASSWORD), accounts.add_user("bo@example.com", PASSWORD))
    _the_rest(planted)
    skill = library.create_skill(skill_text("trip", "Pack light"), actor=ada, files={"map.bin": BINARY}, enabled=True)
    library.change_skill(skill, skill_text("trip", "Bring a parasol 会议记录"), actor=ada)
    file = workspace.save(ada, "Notes/map.bin", BINARY)
    talk, waiting = _talk(ada), _confirmation(ada)
    indexing.catch_up()
    gone = make("library.Skill", owner=ada, slug="gone").pk
    Skill.objects.filter(pk=gone).delete()
    facts = {"token": accounts.create_token(ada), "skill": skill.pk, "last_skill": gone, "file": str(file.pk)}
    return facts | {"talk": str(talk.pk), "waiting": str(waiting.pk)}


def _talk(ada):
    chats.send_message(chat := chats.create_chat(actor=ada), QUESTION)
    answer(chat, ANSWER)
    return chat


def _confirmation(ada):
    client = make("connectors.OAuthClient", provider="google", client_id="sample", secret="client secret")
    tokens = {"access_token": ACCESS_TOKEN, "expires_at": NEVER, "scopes": ["calendar.events"]}
    make("connectors.Grant", user=ada, client=client, issued_to="sample", subject="1", account=ADA, **tokens)
    library.set_enabled(Skill.objects.get(slug="google-calendar"), True, actor=ada)
    chats.send_message(chat := chats.create_chat(actor=ada), "/google-calendar Add the dentist")
    turn = answer(chat, "", Call("a", "gcal_create_event", '{"title": "Dentist", "start": "2199-05-06T09:00"}'))
    assert turn.calls.filter(state="pending", waits_for="approval").update(due_at=NEVER), turn.calls.get().result
    return chat


def _the_rest(user):
    team, now = rows("teams.Team").earliest("pk"), timezone.now()
    kind = make("contenttypes.ContentType", app_label="sample", model="sample")
    make("auth.Group", name="Sample").permissions.add(make("auth.Permission", content_type=kind, codename="sample"))
    SessionStore().create()
    make("accounts.Tries", key="sample", count=1, ends_at=now)
    rows("teams.Policy").get_or_create(pk=1)
    make("teams.Block", team=team, kind="host", value="blocked.example")
    make("connectors.ChatModel", name="spare", url="https://model.example/v1", key="model key", options={"b": 1.0})
    make("connectors.Download", path="a/b/c.gguf", size=5 * 2**30, error="Cancelled.", touched_at=now)
    make("webapp.PushKey", pk=2, pem="unused")
    device, notification = rows("webapp.Device").get(), rows("accounts.Notification").earliest("pk")
    rows("webapp.Push").all().delete()
    make("webapp.Push", device=device, notification=notification, tries=1, due_at=NEVER)
    make("contacts.Copy", place=(place := rows("dav.Place").get()))
    make("reminders.ListCopy", place=place, next_at=NEVER)
    make("mcp.OAuthRecord", server=rows("mcp.Server").get(), key="tokens", value="mcp token")
    make("shared.FrozenTool", team=team, kind="http", definition={"z": 1, "a": "\0"}, digest="0" * 64)
    make("studio.Brief", draft=drafts.start(user, "Unwritten", {}), error="No model answered.", due_at=now)
    make("transfer.Chunk", job=rows("transfer.Import").get(), data=BINARY)
    listing = rows("sharing.Listing").filter(skill__team=team).earliest("pk")
    make("sharing.Tag", listing=listing, name="writing")
    rows("feeds.Package").get_or_create(skill=listing.skill, defaults={"team": team, "name": "tone"})
    make("mirrors.Item", mirror=rows("mirrors.Mirror").get(), path="a/SKILL.md", slug="a", state="gone")
    left = make("accounts.User", email=f"{uuid.uuid4().hex}@example.com", is_active=False)
    make("people.Removal", user=left).emptied_teams.add(make("teams.Team", name="Emptied"))
    make("library.Vector", version=listing.skill.version, model="sample", data=BINARY)
    sizes = dict.fromkeys(["pid", "memory", "disk_free", "disk_size"], 1)
    make("monitoring.Process", id="sample", role="web", seen_at=now, cpu_seconds=0.1 + 0.2, **sizes)
    make("monitoring.Total", series='["sample"]', value=1e-7)
    make("monitoring.Failure", hour=now, cause="sample", count=1, last_at=now)
    rows("tools.ApiDocument").update(last_imported={"é": [1, None, 2.5]})
