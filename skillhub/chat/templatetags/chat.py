from typing import Any

from django import template
from django.db.models import Exists, OuterRef

from skillhub.accounts.models import User
from skillhub.chat import access
from skillhub.chat.actions import MAX_MESSAGE
from skillhub.chat.forms import as_typed
from skillhub.chat.models import CallState, ToolCall

CHATS_A_PAGE = 40
register = template.Library()
register.filter(as_typed)
register.simple_tag(lambda: MAX_MESSAGE, name="max_message")


@register.simple_tag
def recent_chats(user: User, skip: int = 0) -> dict[str, Any]:
    waiting = Exists(ToolCall.objects.filter(turn__chat=OuterRef("pk"), turn__state="waiting", state=CallState.PENDING))
    chats = access.listed_chats(user).annotate(waiting=waiting).values("id", "title", "waiting")
    page = list(chats[skip : skip + CHATS_A_PAGE + 1])
    return {"chats": page[:CHATS_A_PAGE], "next": skip + CHATS_A_PAGE if len(page) > CHATS_A_PAGE else 0}


@register.filter
def pairs(arguments: dict[str, Any]) -> list[tuple[str, Any]]:
    """In a template, `arguments.items` would find an argument named "items" and hide all the others."""
    return list(arguments.items())
