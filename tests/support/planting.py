"""A user with something of every kind, marked so that it can be looked for. Import it after Django is set up."""

import uuid
from datetime import timedelta

from django.apps import apps
from django.db import transaction
from django.utils import timezone

from skillhub.accounts import actions as accounts
from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify
from skillhub.audit.log import record
from skillhub.chat import actions as chats
from skillhub.chat import decisions, leases
from skillhub.feeds import actions as feeds
from skillhub.files import attachments, trash, workspace
from skillhub.library import actions as library
from skillhub.library import agents, drafts, examples
from skillhub.providers import Call, Reply
from skillhub.sharing import proposals, reviewing
from skillhub.teams import actions as teams
from skillhub.teams import invitations, members
from skillhub.tools import actions as tools
from skillhub.webapp import protocol
from tests.support.marks import PRIVATE, PUBLISHED, SECRET

EMPTY = {"type": "object", "properties": {}}


def make(label, /, **columns):
    return apps.get_model(label).objects.create(**columns)


def skill_text(name, body, tools=""):
    return f"---\nname: {name}\ndescription: About {body}.\nallowed-tools: [{tools}]\n---\n{body}\n"


def attached(user, name, data):
    attachment = attachments.attach(user, name, data)
    type(attachment.content).objects.filter(pk=attachment.content_id).update(state="read")
    apps.get_model("files.Extract").objects.update_or_create(
        content=attachment.content, defaults={"text": data.decode()}
    )
    return attachment


def answer(chat, text, *calls):
    turn = leases.claim(chat.turns.last().pk, uuid.uuid4())
    leases.finish_step(turn, Reply(text, "", calls, {}, "", {}), "", [])
    return turn


@transaction.atomic  # Or a running instance could take up the chat's turn.
def plant(user, colleague):
    User.objects.filter(pk=user.pk).update(name=f"{PRIVATE}name")
    user.refresh_from_db()
    accounts.create_token(user, f"{PRIVATE}token")
    notify([user.pk], f"{PRIVATE}notification", "/")
    _tools(user)
    skill = _skills(user)
    _chats(user, skill)
    _test_runs(user, skill)
    _files(user)
    _health(user)
    _connections(user)
    _teams(user, colleague)
    record(user, "skill.saved", f"={PRIVATE}event", version=skill.version)


def _tools(user):
    url, headers = f"https://{PRIVATE}host.example/{SECRET}?key={SECRET}", f"X-Key: {SECRET}"
    tools.create_tool(tools.Definition(f"{PRIVATE}tool", url, method="POST", headers=headers), actor=user)
    make("sandbox.ShellTool", owner=user, name="sh", key="sh", command=f"echo {PRIVATE}command", parameters=EMPTY)
    secrets = dict.fromkeys(["url", "headers", "client_id", "client_secret", "challenge"], SECRET)
    server = make("mcp.Server", owner=user, name=f"{PRIVATE}server", origin="https://mcp.example", **secrets)
    make("mcp.RemoteTool", server=server, remote_name="a", name=f"{PRIVATE}remote", key="a", seen={}, seen_digest="1")
    make("chat.EveryChatTool", owner=user, tool_ref=f"{PRIVATE}everywhere")
    make("tools.KeptPage", owner=user, text=PRIVATE)
    make("tools.ApiDocument", owner=user, title=PRIVATE, catalogue=SECRET)


def _test_runs(user, skill):
    run = make("evals.Run", owner=user, skill=skill, name=f"{PRIVATE}run", state="done")
    item = make("evals.Item", run=run, number=1, needs_model=True, case={"prompt": f"{PRIVATE}case"})
    make("evals.Result", item=item, side=make("evals.Side", run=run), repeat=1, transcript=[{"assistant": PRIVATE}])


def _skills(user):
    files = {"ref/a.md": f"{PRIVATE}oldbundle".encode()}
    skill = library.create_skill(skill_text("mine", f"{PRIVATE}first"), actor=user, files=files, enabled=True)
    text, files = skill_text("mine", f"{PRIVATE}second", f"{PRIVATE}tool"), {"ref/a.md": f"{PRIVATE}bundle".encode()}
    skill = library.change_skill(skill, text, actor=user, files=files)
    library.delete_skill(library.create_skill(skill_text(f"{PRIVATE}binned", "Gone"), actor=user), actor=user)
    drafts.start(user, f"{PRIVATE}draft", {"b.txt": f"{PRIVATE}sketch".encode()})
    make("audit.SkillUse", skill_id=skill.pk, day=timezone.now().date(), uses=1)
    job = make("transfer.Import", owner=user, label=PRIVATE, state="ready", address=SECRET)
    make("transfer.BundledFile", item=make("transfer.Item", job=job, position=0, text=PRIVATE), data=PRIVATE.encode())
    return skill


def _chats(user, skill):
    chat, file = chats.create_chat(actor=user), attached(user, "scan.txt", f"{PRIVATE}attached".encode())
    chats.send_message(chat, f"/mine {PRIVATE}message", files=[file.pk])
    turn = answer(chat, f"{PRIVATE}answer", Call("a", f"{PRIVATE}tool", f'{{"q": "{PRIVATE}argument"}}'))
    for call in turn.calls.filter(state="pending"):
        decisions.deny_call(call)
    chats.stop(chat)
    turn.calls.update(result=f"{PRIVATE}result ```", arguments={"q": f"{PRIVATE}argument"})
    agent = agents.create_agent(agents.compose("mine", f"{PRIVATE}role", "", None, [skill]), actor=user)
    make("chat.Project", owner=user, name=f"{PRIVATE}project", agent=agent)
    shortcut = make("shortcuts.Shortcut", owner=user, name=PRIVATE, prompt=f"{PRIVATE}shortcut")
    make("shortcuts.Run", shortcut=shortcut, chat=chat, cause="button", state="stopped")
    make("chat.Allowance", owner=user, skill=skill, tool=f"{PRIVATE}allowed", tool_version=1)


def _health(user):
    job = make("health.Import", owner=user, name=PRIVATE, state="done", deleted_at=timezone.now())
    make("health.Chunk", job=job, data=PRIVATE.encode())
    job.blocks.add(make("health.Block", owner=user, source=PRIVATE, is_dated=False, period=0, data=b""))
    make("health.Summary", owner=user, data=PRIVATE.encode())


def _files(user):
    workspace.save(user, "Attachments/scan.txt", f"{PRIVATE}rewritten".encode(), replace=True)
    trash.empty(user, up_to=timezone.now())  # Now only the message holds the old bytes.
    workspace.save(user, f"Notes/{PRIVATE}path.txt", f"{PRIVATE}file".encode())
    trash.delete(user, workspace.save(user, "old.txt", f"{PRIVATE}trashed".encode()).path)
    make("files.Chunk", content=make("files.Content", owner=user, size=1), data=PRIVATE.encode())  # No file has it.


def _connections(user):
    # Microsoft has no address to revoke at, so removing this grant asks nobody.
    client, _ = apps.get_model("connectors.OAuthClient").objects.get_or_create(provider="microsoft")
    common = {"user": user, "client": client, "expires_at": timezone.now() + timedelta(hours=1)}
    make("connectors.Grant", account=f"{PRIVATE}account", access_token=SECRET, refresh_token=SECRET, **common)
    make("connectors.ConsentRequest", state=uuid.uuid4().hex, memory=SECRET, next_path=f"/{PRIVATE}", **common)
    login = {"address": "https://dav.example", "username": f"{PRIVATE}davname", "password": SECRET}
    make("dav.Place", account=make("dav.Account", user=user, connected_at=timezone.now(), **login), name=PRIVATE)
    make("contacts.Contact", id=uuid.uuid4(), owner=user, card=f"{PRIVATE}contact")
    provider = make("signin.Provider", name="oidc-9", title="Work", is_on=False)
    times = {"starts_at": timezone.now(), "ends_at": timezone.now()}
    make("events.StoredEvent", user=user, name="a", text=f"SUMMARY:{PRIVATE}appointment\n", series="{}", **times)
    make("reminders.Reminder", user=user, title=PRIVATE, text=f"SUMMARY:{PRIVATE}\n")
    make("events.DeletedEvent", user=user, text=f"SUMMARY:{PRIVATE}\n")
    make("metering.Use", user=user, day=timezone.now().date(), model="m", calls=1, input=1, output=1, estimated=0)
    make("metering.Limit", user=user, tokens=10**9, period="day")
    make("personal.Permission", user=user, kind="location")
    mark = uuid.uuid4().hex
    # A notification may be pushed to it. With a real key, that ends quietly at its address, which is none.
    keys = {"public_key": protocol.server_key(), "secret": SECRET}
    make("webapp.Device", user=user, browser=mark, label=PRIVATE, endpoint=SECRET, endpoint_digest=mark, **keys)
    make("signin.Identity", user=user, provider=provider, subject=PRIVATE, label=f"{PRIVATE}identity")
    make("signin.Visit", state=uuid.uuid4().hex, user=user, provider=provider, expires_at=common["expires_at"])


def _teams(user, colleague):
    team = teams.create_team(f"{PUBLISHED}team", actor=user)
    tone = library.create_skill(skill_text("tone", f"{PUBLISHED}skill"), actor=user)
    shared = proposals.propose(team, actor=user, source=tone, note=f"{PUBLISHED}note").skill
    members.add(team, colleague.email, "maintainer", actor=user)
    members.accept(team, actor=colleague)
    shared.refresh_from_db()
    library.set_enabled(shared, True, actor=user)
    examples.teach(shared, f"{PRIVATE}example", actor=user)
    theirs = library.create_skill(skill_text("theirs", "Be kind"), actor=colleague)
    proposal = proposals.propose(team, actor=colleague, source=theirs)
    reviewing.comment(proposal, f"{PUBLISHED}comment", actor=user)
    reviewing.approve(proposal, actor=user)
    proposal.skill.listing.editors.add(user)
    feeds.create_feed(team, f"{PRIVATE}feed", actor=user)
    make(
        "mirrors.Mirror", team=team, keeper=user, label=f"{PUBLISHED}mirror", address=SECRET, token=SECRET, paused=True
    )
    invitations.create(team, actor=user)[0].barred.add(user)
    invitations.create(team, actor=colleague, email=user.email)
    slot = {"team": team, "slot": "a", "origin": "https://a.example", "value": SECRET, "set_by": user}
    make("shared.SlotValue", user=user, label="X-Key", only_for=f"{PRIVATE}slot", **slot)
    make("shared.SlotValue", label=f"{PUBLISHED}slot", **slot)
    alone = teams.create_team(f"{PRIVATE}team", actor=user)
    proposals.propose(alone, actor=user, source=library.create_skill(skill_text("solo", f"{PRIVATE}solo"), actor=user))
