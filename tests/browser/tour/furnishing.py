"""Fills a running instance as a team would, so that every page has something to show."""

import json
import re
import uuid
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.contacts.cards import ALL as CONTACTS
from tests.support import health, oauth, sources
from tests.support.files import zipped
from tests.support.people import CALENDAR, cookie
from tests.support.processes import eventually

SHOP = Path(__file__).parents[2] / "web" / "shop.yaml"
TONE = "---\nname: House style\ndescription: Rewrites a text in the house style.\n{}---\nBe brief.\n\nAvoid jargon.\n"
PARCELS = "---\nname: Parcels\ndescription: Tracks parcels.\nallowed-tools: track\n---\nGive the last scan first."
CASES = [
    {"id": 1, "name": "Books it", "prompt": "Create a calendar event", "checks": [{"contains": "booked"}]},
    {"id": 2, "name": "Answers", "prompt": "List the schedule", "checks": [{"contains": "done"}]},
]
BUNDLE = {"evals/evals.json": json.dumps({"evals": CASES}), "references/rooms.md": "# Rooms\n\nThe attic seats six."}
ANSWER = """## Your week

It is **quiet**. See [the plan](https://example.com/plan), or run `week()`.

| Day | Event |
|---|---|
| Monday | Dentist |

```python
def week(days=7):  # From today, and long enough that a narrow screen has to scroll this line to show it all.
    return f"{days} days"
```

> Leave early.

- [x] Book the dentist
- [ ] Pay $40, or $x^2 + a + b + c + d + e + f + g + h + i + j + k + l + m + n$ if late

$$
a + b + c + d + e + f + g + h + i + j + k + l + m + n = \\frac{1}{2}
$$
"""
# What each kind of card needs: a skill, and a call.
CARDS = [
    ("diary", "create-event", {"title": "Dentist", "start": "14:00"}),
    ("calendar", "calendar_create_event", {"title": "Review", "start": "tomorrow at 3pm", "attendees": "bo@acme.io"}),
    ("reminders", "reminders_create", {"title": "Check the oven", "due": "tomorrow at 9am"}),
    ("contacts", "contacts_upsert", {"name": "Bo Li", "phone": "555 0142", "company": "Acme"}),
    ("outlook", "outlook_send_mail", {"to": "bo@example.com", "subject": "Lunch", "body": "At one?\n\nAda"}),
    ("run-code", "run_python", {"code": "# Six sevens\nprint(6 * 7, 'in all')"}),
    ("health", "health_query", {"metric": "steps", "start": "2020-03-01", "end": "2020-03-09"}),
    ("clipboard", "clipboard_read", {}),
    ("clipboard", "clipboard_write", {"text": "Room 4"}),
    ("location", "location_get", {}),
    ("notifications", "notifications_show", {"title": "Tea"}),
    ("photos", "photos_pick", {"subject": "The receipt"}),
    ("diary", "ask_user", {"question": "Tea or coffee?", "options": ["Tea", "Coffee"], "recommended": "Tea"}),
    ("google-calendar", "gcal_create_event", {"title": "Review", "start": "2199-05-06T14:00"}),
]


def encoded(files):
    return {path: b64encode(text.encode()).decode() for path, text in files.items()}


def linked(person, page, pattern):
    """What the pattern's group matches on a page, once it is there."""
    return eventually(lambda: re.search(pattern, person.pages.get(page, follow_redirects=True).text))[1]


def upload(person, path, name, data, **fields):
    headers = {"X-CSRFToken": cookie(person.pages, "csrf").value}
    reply = person.pages.post(path, files={"file": (name, data)}, data=fields, headers=headers)
    assert reply.status_code < 400, reply.text
    return reply


def _last_part(redirect):
    return (redirect.headers.get("Location") or redirect.headers["HX-Redirect"]).rpartition("/")[2]


def furnish(ada, bo, model, service, tracker, host, microsoft):
    """Gives a value for each name in a route, and for those that `stops.py` adds."""
    ids = _skills(ada, service) | _tools(ada, service, tracker) | _personal(ada)
    ids |= _team(ada, bo, service, host) | _administration(ada, bo, microsoft)
    return ids | _chats(ada, model, ids) | {"number": 1, "language": "zh-hans", "issuer_hash": "0" * 32}


def _skills(ada, service):
    ada.add_diary(service)
    text = CALENDAR.replace("list-events]", "list-events, ask_user]")
    ada.ok("PUT", f"skills/{ada.diary}", {"text": text + "Warn of clashes.\n", "files": encoded(BUNDLE), "based_on": 1})
    ada.ok("DELETE", f"skills/{ada.add_skill(sources.skill('old-notes'))}")
    run = ada.ok("POST", f"skills/{ada.diary}/tests/runs", {"against": {"without": True}})["id"]
    eventually(lambda: ada.ok("GET", f"test-runs/{run}")["state"] == "done")
    files = {"a/SKILL.md": sources.skill("Diary"), "b/SKILL.md": sources.skill("minutes"), "c/SKILL.md": "No name"}
    files["b/scripts/run.py"] = "print(1)"
    ready, done = (ada.ok("POST", "skills/imports", {"files": encoded(files)})["id"] for _ in range(2))
    for job in (ready, done):
        eventually(lambda job=job: ada.ok("GET", f"skills/imports/{job}")["state"] == "ready")
    ada.ok("POST", f"skills/imports/{done}/confirm", {})
    agent = {"name": "Assistant", "role": "You plan my week.", "description": "Plans the week.", "skills": [ada.diary]}
    return {
        "skill_id": ada.diary,
        "built_in_id": ada.ok("GET", "skills?q=web-research")["items"][0]["id"],
        "draft_id": _last_part(ada.submit(f"/skills/{ada.diary}/copy")),
        "test_run_id": run,
        "import_id": ready,
        "finished_import_id": done,
        "agent_id": ada.ok("POST", "agents", agent)["id"],
    }


def _tools(ada, service, tracker):
    ada.submit("/tools/mcp/new", name="Tracker", url=tracker.url)
    ada.submit("/tools/shell/new", name="today", description="Says the date.", command="date")
    document = upload(ada, "/tools/openapi/upload", "shop.yaml", SHOP.read_bytes())
    return {
        "tool_id": ada.create_event,
        "server_id": linked(ada, "/tools", r"/tools/mcp/(\d+)"),
        "shell_tool_id": linked(ada, "/tools", r"/tools/shell/(\d+)"),
        "api_document_id": _last_part(document),
    }


def _personal(ada):
    today = datetime.now(UTC).date()
    event = {"day": today, "start": "10:00", "end": "11:00", "zone": "UTC", "place": "The attic"}
    ada.submit("/calendar/new", key=uuid.uuid4(), title="Planning", **event)
    ada.submit("/reminders", key=uuid.uuid4(), title="Water the plants", due=f"{today + timedelta(3)} 19:00")
    late = "BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:a\nSUMMARY:Pay the rent\nDUE:20200301T090000Z\nEND:VTODO\nEND:VCALENDAR"
    upload(ada, "/reminders/upload", "tasks.ics", late.encode())
    upload(ada, "/contacts/upload", "people.vcf", CONTACTS)
    ada.submit(f"/contacts/{linked(ada, '/contacts', r'/contacts/([0-9a-f-]{36})')}/delete")
    steps = health.export(*(health.steps(4000 + 700 * day, f"0{day} 12:00") for day in range(1, 9)))
    upload(ada, "/health/upload", "export.zip", zipped({"export.xml": steps}))
    linked(ada, "/health", "(Added data)")
    file = r"/files/([\w-]{36})/download"
    upload(ada, "/files/upload", "old.txt", b"Old")
    ada.submit(f"/files/{linked(ada, '/files', file)}/delete")
    upload(ada, "/files/upload", "Minutes of the spring meeting.txt", b"We met.")
    schedule = {"repeat": "once", "date": f"{today + timedelta(30)}", "time": "07:30"}
    shortcut = {"name": "Agenda", "prompt": "What is on {input}?", "default_input": "today", "schedule": schedule}
    shortcut = ada.ok("POST", "shortcuts", shortcut)["id"]
    ada.ok("POST", f"shortcuts/{shortcut}/runs", {})
    linked(ada, f"/shortcuts/{shortcut}", "(Done)")
    return {
        "event_query": linked(ada, "/calendar", r'/calendar/event\?([^"]+)').replace("&amp;", "&"),
        "reminder_id": linked(ada, "/reminders", r'/reminders/(\d+)"'),
        "contact_id": linked(ada, "/contacts", r"/contacts/([\w-]{36})"),
        "health_import_id": linked(ada, "/health", r"/health/imports/([\w-]{36})"),
        "file_id": linked(ada, "/files", file),
        "attachment_id": re.search(r"[\w-]{36}", upload(ada, "/attachments/upload", "notes.txt", b"Notes").text)[0],
        "shortcut_id": shortcut,
    }


def _team(ada, bo, service, host):
    team = ada.ok("POST", "teams", {"name": "Acme"})["id"]
    ada.ok("POST", f"teams/{team}/members", {"email": bo.email, "role": "maintainer"})
    bo.ok("POST", f"teams/{team}/members/accept")

    def propose(author, skill):
        return author.ok("POST", f"teams/{team}/proposals", {"skill": skill, "note": "As we agreed on Monday."})

    def publish(skill):
        proposal = propose(bo, skill)
        ada.ok("POST", f"proposals/{proposal['id']}/decision", {"approve": True, "comment": "Thanks!"})
        return proposal["skill"]

    bo.add_tool("track", f"{service.origin}/parcels/{{code}}", "GET", headers={"Authorization": "Bearer key"})
    parcels = publish(bo.add_skill(PARCELS))
    shared = publish(tone := bo.add_skill(TONE.format("")))
    for skill in (parcels, shared):
        ada.switch(skill, True)
    fork = ada.ok("POST", f"library/{shared}/fork")["id"]
    bo.ok("PUT", f"skills/{tone}", {"text": TONE.format("allowed-tools: [web_search]\n"), "based_on": 1})
    publish(tone)
    ada.ok("PATCH", f"library/{shared}", {"tags": ["writing"], "recommended": True})
    bo.ok("PUT", f"skills/{tone}", {"text": TONE.format("allowed-tools: [http_fetch]\n") + "Sign off.", "based_on": 2})
    theirs, own = propose(bo, tone)["id"], propose(ada, ada.diary)["id"]
    ada.ok("POST", f"proposals/{theirs}/comments", {"text": "Why does it need to **fetch** pages?"})
    ada.ok("POST", f"teams/{team}/blocks", {"kind": "host", "value": "blocked.example"})
    ada.ok("POST", f"teams/{team}/feeds", {"name": "Laptop"})
    repository = host.repository()
    repository.commit({"skills/release-notes/SKILL.md": sources.skill("release-notes"), "skills/bad/SKILL.md": ""})
    mirror = ada.ok("POST", f"teams/{team}/mirrors", {"address": repository.url})["id"]
    linked(ada, f"/mirrors/{mirror}", "(Could not be read)")
    invitation = ada.ok("POST", f"teams/{team}/invitations", {})
    other = bo.ok("POST", "teams", {"name": "Design"})["id"]
    bo.ok("POST", f"teams/{other}/members", {"email": ada.email, "role": "member"})
    return {
        "team_id": team,
        "shared_skill_id": shared,
        "parcels_id": parcels,
        "team_draft_id": _last_part(ada.pages.get(f"/library/{parcels}/edit")),
        "fork_id": fork,
        "proposal_id": theirs,
        "own_proposal_id": own,
        "mirror_id": mirror,
        "invitation_token": re.search(r"/invitations/([\w-]+)", str(invitation))[1],
        "shared_tool_id": linked(ada, f"/library/{parcels}", r"/tools/shared/(\d+)"),
        "notification_id": ada.ok("GET", "notifications")["items"][0]["id"],
    }


def _administration(ada, bo, microsoft):
    oauth.set_up(ada, microsoft)
    oauth.connect(ada, microsoft)
    ada.submit("/admin/sign-in", domains="example.com")
    ada.ok("PUT", "admin/usage/limits", {"tokens": 1_000_000, "period": "month"})
    person = linked(ada, "/admin/people", rf'/admin/people/(\d+)"[^\n]*{bo.email}')
    return {
        "person_id": person,
        "reset_query": re.search(r'/reset-password\?([^"<]+)', ada.submit(f"/admin/people/{person}/reset").text)[1],
        "model_id": linked(ada, "/models", r"/models/(\d+)"),
        "provider_name": "oidc",
    }


def _chats(ada, model, ids):
    skills = {each["name"]: each["id"] for each in ada.ok("GET", "skills?limit=100")["items"]}
    for name in {name for name, *_ in CARDS} - {"diary"}:
        ada.switch(skills[name], True)
    for kind in ("calendar", "reminders", "contacts", "health", "clipboard", "location", "notifications", "photos"):
        ada.ok("PUT", f"permissions/{kind}", {"allowed": True})
    project = ada.ok("POST", "projects", {"name": "Spring launch", "skills": {ada.diary: True}})["id"]
    chat = ada.chat(project=project)
    model.will_call("create-event", title="Dentist")
    model.will_say(ANSWER)
    [call] = chat.send("/diary What is on this week?")["calls"]
    chat.approve(call)
    cards = {}
    for skill, tool, arguments in CARDS:
        model.will_call(tool, **arguments)
        [made] = (cards.setdefault(tool, ada.chat())).send(f"/{skill} please")["calls"]
        assert made["state"] in ("pending", "done"), made
    model.will_fail(400, {"message": "The model is not loaded."})
    (failed := ada.chat()).send("Hello")
    return {
        "project_id": project,
        "chat_id": chat.id,
        "call_id": call["id"],
        "turn_id": linked(ada, f"/chats/{chat.id}", r"/turns/(\d+)"),
        "failed_chat_id": failed.id,
    } | {f"{tool}_chat_id": each.id for tool, each in cards.items()}
