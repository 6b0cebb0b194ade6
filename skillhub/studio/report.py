"""What the editor says about a draft while it is typed."""

import json
from typing import Any

from skillhub.accounts.models import User
from skillhub.chat.history import briefing
from skillhub.chat.models import Chat, Turn
from skillhub.engine.prompt import BYTES_PER_TOKEN
from skillhub.library import drafts
from skillhub.library.lint import lint
from skillhub.library.models import Draft
from skillhub.skillformat import SkillFileError
from skillhub.studio.collisions import collisions
from skillhub.studio.suggestions import ENOUGH
from skillhub.tools.base import Tool


def report(draft: Draft, user: User, known: list[Tool]) -> dict[str, Any]:
    if not (draft.text or draft.fields):
        return {"blank": True}
    try:
        skill = drafts.load(draft, user)
    except SkillFileError as error:
        return {"error": error.problem}
    system, specs = briefing(Chat(owner=user, draft=draft), Turn())
    tools = [{"name": each.name, "description": each.description, "parameters": each.parameters} for each in specs]
    sent = system + (json.dumps(tools, ensure_ascii=False) if tools else "")
    return {
        "warnings": [*lint(skill.file, known, skill.tools.found), *collisions(skill.file, draft, user)],
        "examples": skill.file.examples,
        "wants_examples": skill.file.model_invocable and len(skill.file.examples) < ENOUGH,
        "portability": skill.file.portability,
        "kind": skill.tools.kind,
        "system": system,
        "tools": json.dumps(tools, indent=2, ensure_ascii=False) if tools else "",
        "characters": len(sent),
        "tokens": len(sent.encode()) // BYTES_PER_TOKEN + 1,
    }
