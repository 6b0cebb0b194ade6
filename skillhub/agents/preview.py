"""What the model is sent in a chat with an agent."""

from dataclasses import replace
from uuid import uuid4

from django.db import transaction

from skillhub.accounts.models import User
from skillhub.chat.activation import activate
from skillhub.chat.history import briefing
from skillhub.chat.models import Chat, Turn
from skillhub.library import agents
from skillhub.providers import ToolSpec
from skillhub.skillformat.agents import AgentFile


@transaction.atomic
def briefing_of(file: AgentFile, user: User) -> tuple[str, list[ToolSpec]]:
    """It goes the way of a real turn, so that it cannot differ from one. Saves nothing."""
    chat = Chat(owner=user, agent=agents.create_agent(replace(file, name=uuid4().hex), actor=user))
    shown = briefing(chat, Turn(skills=activate(chat, "", None).skills))
    transaction.set_rollback(True)
    return shown
