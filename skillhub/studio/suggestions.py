"""Example messages for a draft: those that its user called the skill by name for, and some that a model writes."""

import asyncio
import re

from asgiref.sync import async_to_sync
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.chat.access import own_turns
from skillhub.chat.replies import NO_MODEL
from skillhub.connectors.models import ChatModel
from skillhub.connectors.servers import shared_servers
from skillhub.core.database import release_connection
from skillhub.library.examples import tidied
from skillhub.library.models import Draft
from skillhub.metering.meter import Meter
from skillhub.metering.models import Purpose
from skillhub.providers import Prompt, ProviderError, UserMessage
from skillhub.skillformat import SkillFile

ENOUGH, WANTED, SECONDS = 5, 6, 90
ROLE = f"""You write example messages for a skill, so that a router learns when to use it. Reply with {WANTED} \
different messages that a person might type when they need this skill, one to a line, and nothing else. Cover its \
different uses. Vary the length and the words, do not name the skill, and write in the language of its description."""
_MARKS = re.compile(r"^(?:[-*•]\s+|\d+[.)]\s+|\d+、)?(?:query:\s*)?")


def from_chats(draft: Draft, user: User) -> list[str]:
    """The router needed telling for these, so they have the most to teach it."""
    recent = own_turns(user).filter(chat__draft=None).order_by("-pk").values_list("text", "skills", "chosen")[:300]
    return [
        text
        for text, skills, chosen in (recent if draft.skill_id else ())
        if chosen == draft.skill_id or (text[:1] == "/" and [each["id"] for each in skills] == [draft.skill_id])
    ]


def from_model(file: SkillFile, model: ChatModel | None, user: User) -> list[str]:
    """Raises ProviderError."""
    if not model:
        raise ProviderError(_(NO_MODEL))
    known = "".join(f"\n- {each[:200]}" for each in file.examples[:10])
    request = f"Skill: {file.name}\nDescription: {file.description[:1000]}\n\n{file.instructions[:2000]}"
    request += f"\n\nIt has these examples already:{known}" if known else ""
    release_connection()
    return lines_of(async_to_sync(_ask)(Meter(user, Purpose.EXAMPLES), model, Prompt(ROLE, [UserMessage(request)])))


async def _ask(meter: Meter, model: ChatModel, prompt: Prompt) -> str:
    try:
        async with asyncio.timeout(SECONDS):
            return (await meter.complete(await shared_servers().endpoint(model), prompt)).text
    except TimeoutError:
        raise ProviderError(_("The model took too long to answer.")) from None


def lines_of(answer: str) -> list[str]:
    """Models number, quote and introduce a list, whatever they are told."""
    lines = (_MARKS.sub("", line.strip()).strip('"“”「」`*') for line in answer.splitlines())
    return [line for line in lines if re.search(r"\w", line) and not line.endswith((":", "：")) and line[0] != "#"]


def new_among(texts: list[str], file: SkillFile) -> list[str]:
    known = {each.casefold() for each in file.examples}
    fresh = {text.casefold(): text for text in map(tidied, texts) if 3 < len(text) <= 300}
    return [text for key, text in fresh.items() if key not in known][:WANTED]
