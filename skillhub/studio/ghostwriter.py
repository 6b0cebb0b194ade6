"""Has a model write a first draft, from a description or from a chat that went well."""

import asyncio
import json
import re
from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub import skillformat
from skillhub.accounts.locale import speaking_to
from skillhub.accounts.models import User
from skillhub.chat import privacy, transcript
from skillhub.chat.actions import model_of
from skillhub.chat.changes import after
from skillhub.chat.models import CallState, Chat
from skillhub.chat.replies import NO_MODEL
from skillhub.connectors.models import ChatModel
from skillhub.connectors.servers import shared_servers
from skillhub.core import hints
from skillhub.core.background import logged
from skillhub.core.database import in_database
from skillhub.engine.prompt import BYTES_PER_TOKEN, DEFAULT_WINDOW, ends_of
from skillhub.library import drafts
from skillhub.library.binding import look_up
from skillhub.library.models import Draft
from skillhub.metering.limits import require_tokens
from skillhub.metering.meter import Meter
from skillhub.metering.models import Purpose
from skillhub.providers import Prompt, ProviderError, UserMessage
from skillhub.studio.models import Brief
from skillhub.tools.access import all_tools
from skillhub.tools.base import Tool

ROLE = """You write skills: reusable instructions that another assistant will follow. Reply with one file and nothing \
else, in the user's language, in exactly this form:

---
name: Two or three words
description: One or two sentences on what it does and when to use it, in the words that people would type.
allowed-tools: [only, those, it, needs]
---
Short, imperative Markdown: the steps, when to call which tool, what to ask first, and what never to invent.

The only tools are:
{tools}"""
FROM_CHAT = (
    "This chat went well. Write a skill that repeats its method for other requests of the kind. "
    "Keep the corrections and preferences that the user gave. Leave out names, dates and other private details.\n\n"
)


@transaction.atomic
def commission(user: User, *, model: ChatModel | None = None, text: str = "", chat: Chat | None = None) -> Draft:
    require_tokens(user)
    # Listed among the drafts at once, so that the user can come back to it even if the model fails.
    draft = Draft.objects.create(owner=user, changed=True, title=chat.title if chat else " ".join(text.split())[:60])
    model = model_of(chat) if chat else model or ChatModel.objects.first()  # A chat's own model has seen it already.
    if chat and (objection := privacy.objection_to_chat(chat, model)):
        raise ValidationError(objection)
    Brief.objects.create(draft=draft, text=text, chat=chat, model=model, due_at=after(settings.LEASE_SECONDS))
    hints.start_on_commit(lambda: logged(_write(draft.pk)))
    return draft


async def _write(draft_id: UUID) -> None:
    brief = await in_database(Brief.objects.select_related("draft__owner", "chat", "model").get, pk=draft_id)
    with speaking_to(brief.draft.owner):
        await _write_out(brief)


async def _write_out(brief: Brief) -> None:
    row, pieces = Brief.objects.filter(pk=brief.pk), list[str]()
    writing = asyncio.create_task(_ask(brief, pieces))
    while not (await asyncio.wait([writing], timeout=0.5))[0]:
        if not await in_database(row.update, written="".join(pieces), due_at=after(settings.LEASE_SECONDS)):
            writing.cancel()  # The user gave up.
            return
    try:
        await in_database(_deliver, brief, writing.result())
    except ProviderError as error:
        await in_database(row.update, written="".join(pieces), error=str(error))


async def _ask(brief: Brief, pieces: list[str]) -> str:
    if not brief.model:
        raise ProviderError(_(NO_MODEL))
    servers = shared_servers()
    endpoint = await servers.endpoint(brief.model)
    window = brief.model.window or await servers.client.window(endpoint) or DEFAULT_WINDOW
    prompt = await in_database(_prompt, brief, window * BYTES_PER_TOKEN // 2)
    reply = await Meter(brief.draft.owner, Purpose.DRAFT, is_admitted=True).complete(endpoint, prompt, pieces.append)
    if reply.cut_short or not reply.text.strip():
        raise ProviderError(reply.cut_short or _("The model returned an empty answer."))
    return reply.text


def _tools_for(brief: Brief) -> list[Tool]:
    """From a chat, only those that it used."""
    tools = all_tools(brief.draft.owner)
    if not brief.chat:
        return tools
    used = set(brief.chat.turns.filter(replaced=False, calls__state=CallState.DONE).values_list("calls__tool_ref"))
    return [tool for tool in tools if (tool.ref,) in used]


def _prompt(brief: Brief, room: int) -> Prompt:
    tools = "\n".join(f"- {tool.name}: {tool.description[:160]}" for tool in _tools_for(brief))[: room // 3]
    request = FROM_CHAT + ends_of(_retold(brief.chat), room - len(tools)) if brief.chat else brief.text
    return Prompt(ROLE.format(tools=tools or "(none)"), [UserMessage(request)])


def _retold(chat: Chat) -> str:
    """Without the tools' results, which are long, private and written by strangers."""
    lines = []
    for entry in transcript.entries(chat.turns.filter(replaced=False)[:200]):
        lines.append(f"User: {entry.turn.text[:4000]}")
        for step, calls in entry.steps:
            lines += [f"Assistant: {step.text[:2000]}"] if step.text else []
            lines += [f"Call: {c.tool} {json.dumps(c.arguments, ensure_ascii=False)[:500]} ({c.state})" for c in calls]
    return "\n\n".join(lines)


@transaction.atomic
def _deliver(brief: Brief, answer: str) -> None:
    if Brief.objects.filter(pk=brief.pk).delete()[0]:
        with drafts.editing(brief.draft, writer="model") as draft:
            draft.text, draft.fields = as_draft(answer, _tools_for(brief), all_of_them=bool(brief.chat))


def as_draft(answer: str, tools: list[Tool], *, all_of_them: bool) -> tuple[str, dict[str, object]]:
    """A draft's text and fields. The model is trusted with words only: it grants no tool that it was not shown."""
    fenced = re.search(r"^(`{3,})\w*\n(---\n.*)\n\1", answer, re.DOTALL | re.MULTILINE)
    opening = re.search(r"^---\nname:", answer, re.MULTILINE)
    text = fenced[2] if fenced else answer[opening.start() if opening else 0 :]
    names = [tool.name for tool in tools] if all_of_them else []
    with suppress(skillformat.SkillFileError):
        file = skillformat.parse(text)
        names = names or [tool.name for tool in look_up(file.granted_tools, tools, {}).found.values()]
        fields = {"name": file.name, "description": file.description, "instructions": file.instructions}
        return skillformat.compose(**fields, tools=names), {}
    return "", {"name": "", "description": "", "instructions": answer.strip(), "tools": names}
