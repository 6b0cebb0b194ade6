"""What a user has permitted ahead of time: tools for every chat, and calls that need not ask."""

from typing import Any, Literal

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.chat import auditing
from skillhub.chat.models import Allowance, Chat, EveryChatTool, ToolCall
from skillhub.core.prepared import prepared_values
from skillhub.tools.access import some_tools
from skillhub.tools.base import Tool

Scope = Literal["chat", "skill"]
MAX_EVERY_CHAT = 100  # OpenAI takes 128 tools a request.


def every_chat_refs(user: User) -> list[str]:
    return [ref for (ref,) in _every_chat(user)]


@prepared_values
def _every_chat(user: User) -> QuerySet[EveryChatTool, Any]:
    return EveryChatTool.objects.filter(owner=user).order_by("pk").values_list("tool_ref")


def every_chat_tools(user: User) -> list[Tool]:
    return _existing(user, every_chat_refs(user))


def _existing(user: User, refs: list[str]) -> list[Tool]:
    return [tool for tool in some_tools(user, refs=refs, keys=()) if tool.ref in refs] if refs else []


@transaction.atomic
def set_for_every_chat(ref: str, on: bool, *, actor: User) -> None:
    tools = _existing(actor, [ref])
    log.record(actor, "decision.every chat", tools[0].name if tools else "", outcome="on" if on else "off")
    if not on:
        EveryChatTool.objects.filter(owner=actor, tool_ref=ref).delete()
    elif not tools:
        raise ValidationError(_("That tool no longer exists. Reload the page."))
    elif len(every_chat_tools(actor)) >= MAX_EVERY_CHAT:
        raise ValidationError(
            _("At most %(limit)s tools can be on for every chat. Let skills list the others.")
            % {"limit": MAX_EVERY_CHAT}
        )
    else:
        EveryChatTool.objects.get_or_create(owner=actor, tool_ref=ref)


def always_allow(chat: Chat, call: ToolCall, scope: Scope) -> None:
    if scope not in call.card.get("scopes", ()):
        problems = {
            "chat": _("This call cannot be always allowed for a chat."),
            "skill": _("This call cannot be always allowed for a skill."),
        }
        raise ValidationError({"always": problems[scope]})
    version = call.skill_version
    where = {"chat": chat} if scope == "chat" or not version else {"skill": version.skill}
    what = {"tool_ref": call.tool_ref, "tool_version": call.tool_version, "origin": call.card["origin"]}
    Allowance.objects.get_or_create(owner=chat.owner, **where, **what, defaults={"tool": call.tool})
    auditing.decided(chat.owner, call, "always allowed")


@transaction.atomic
def revoke(allowance: Allowance) -> None:
    log.record(allowance.owner, "decision.made", allowance.tool, outcome="revoked")
    allowance.delete()
