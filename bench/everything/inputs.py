"""What to send, where the bare address or the route tests' one body is not enough. `{name}` stands for an id."""

import json
import uuid
from typing import Any

from bench.contacts import card
from bench.events import calendar_file
from bench.everything.crowd import WORDS, lines
from tests.support.processes import PASSWORD

COMMON, RARE = WORDS[0], WORDS[500]
# Of 10 KB.
SKILL = f"---\nname: timed\ndescription: Times pages.\nexamples: [Times pages]\n---\n{lines(105)}"
EVENT = "BEGIN:VEVENT\nUID:one\nDTSTART:20300506T090000Z\nSUMMARY:Meeting\nEND:VEVENT\n"
TASKS = b"BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VTODO\nUID:one\nSUMMARY:Call\nEND:VTODO\nEND:VCALENDAR\n"

_SEARCHES = [f"q={COMMON}", f"q={RARE}", "q=re"]
QUERIES = {
    **{route: ["", *_SEARCHES] for route in ("/api/v1/skills", "/api/v1/library", "/chats/search")},
    **{route: ["", "q=re"] for route in ("/chats/suggestions", "/palette/options", "/agents/skills")},
    **{route: ["id={event_id}"] for route in ("/calendar/event", "/calendar/event/delete")},
    **{f"/feed-files/{kind}.zip": [f"grant={{{kind}_grant}}"] for kind in ("skill", "plugin")},
    **{
        route: ["", "outcome=denied", "skill={shared_skill_id}"]
        for route in ("/audit", "/admin/audit", "/teams/{team_id}/audit")
    },
    "/skills": ["", "page=150", *_SEARCHES],
    "/library": ["", "page=150", "sort=use", "sort=newest", f"tag={COMMON}", "type=device", *_SEARCHES],
    "/reviews": [f"show={tab}" for tab in ("waiting", "mine", "open", "decided")],
    "/calendar": ["day=2030-05-06", "q=meeting"],
    "/contacts": ["", "q=muller"],
    "/files": ["", "q=copy"],
    "/api/v1/chats/search": _SEARCHES,
    "/api/v1/health/days": ["metric=steps"],
}

# A page's form ignores the fields that it does not have.
FIELDS = {
    **dict.fromkeys(["password", "again", "current"], PASSWORD),
    **dict.fromkeys(["title", "prompt", "message", "messages", "examples", "only", "comment"], "Write the report"),
    "username": "ada@example.com",
    "scopes": "skills:read",
    "url": "https://service.example/v1",
    "method": "GET",
    "asking": "always",
    "command": "date",
    "client_id": "client",
    "key": uuid.uuid4().hex,
    "day": "2030-05-06",
    "zone": "UTC",
    "for": "60",
    "single_use": "one",
    "should_trigger": "yes",
    "repeats": 1,
    "starter": "1-writing",
}
_TYPED = {"pane": "source", "text": SKILL}
BODIES: dict[str, dict[str, Any]] = {
    **{f"/drafts/{{draft_id}}/{action}": _TYPED for action in ("keep", "save", "open", "route", "trial")},
    "/drafts/{draft_id}/files/add": {"path": "b.md"},
    "/drafts/{draft_id}/files/move": {"pane": "file:a.md", "path": "b.md"},
    "/drafts/{draft_id}/files/remove": {"pane": "file:a.md"},
    "/drafts/{draft_id}/files/upload": {"files": ("b.md", SKILL.encode())},
    "/attachments/upload": {"file": ("b.md", SKILL.encode())},
    "/files/upload": {"file": ("b.md", SKILL.encode())},
    "/health/upload": {"file": ("steps.csv", b"date,steps\n2030-05-06,9000\n")},
    "/reminders/upload": {"file": ("a.ics", TASKS)},
    "/import/upload": {
        "listing": ("listing", json.dumps([["SKILL.md", len(SKILL.encode())]]).encode()),
        "contents": ("contents", SKILL.encode()),
    },
    "/admin/people/new": {"email": "newcomer@example.com"},
    "/teams/{team_id}/invitations": {"email": ""},
    "/tools/mcp/tools/{remote_tool_id}": {"switch": "risky", "on": "on"},
    "/api/v1/teams/{team_id}/proposals/for/{shared_skill_id}": {"base": 1, "text": SKILL},
    "/calendar/upload": {"file": ("a.ics", calendar_file(10, 1))},
    "/contacts/upload": {"file": ("a.vcf", card(10**6).encode())},
    "/teams/{team_id}/delete": {"delete-name": "Acme"},
    "/import": {"text": SKILL, "address": ""},
    "/proposals/{proposal_id}": {"answer": "comment"},
    "/feed/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
    "/api/v1/invitations/redeem": {"token": "{invitation_token}"},
    "/api/v1/shortcuts": {"prompt": "Hi"},
    "/api/v1/shortcuts/{shortcut_id}": {"prompt": "Hi"},
    "/api/v1/shortcuts/{shortcut_id}/paused": {"paused": False},
    "/api/v1/skills/imports": {"address": ""},
    "/api/v1/teams/{team_id}/proposals": {"skill": "{own_skill_id}"},
    "/api/v1/teams/{team_id}/proposals/preview": {"skill": "{own_skill_id}"},
    "/api/v1/tools": {"url": "https://service.example/v1"},
}
# These forms say what their page showed, so that is read first.
SHOWN_FIRST = {"POST /contacts/{contact_id}/edit", "POST /skills/{skill_id}/publish"}
# These need a turn that has ended. The usual one waits for a decision.
AFTER_AN_ANSWER = {"/turns/{turn_id}/retry", "/turns/{turn_id}/example"}
# These count tokens on another connection, which an open transaction would hold up. They write nothing else.
KEPT = {"POST /drafts/{draft_id}/examples/suggest"}
# Each goes through all of a user's, a team's or the instance's data.
BULK = {
    *(f"skillhub {command}" for command in ("export", "backup", "restore")),
    *(f"POST /account/{action}" for action in ("export", "delete")),
    *(f"{verb} /export" for verb in ("GET", "POST")),
    "GET /api/v1/skills/export",
    "POST /teams/{team_id}/delete",
}
# What a rollback would not take back.
NEVER = {"POST /models/download"}
