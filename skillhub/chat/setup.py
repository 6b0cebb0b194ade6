"""A chat's rows, put through `inheritance.resolve`. With no project and no agent, that takes no query."""

from collections.abc import Collection
from functools import cache

from django.utils.translation import gettext as _

from skillhub.chat.inheritance import NO_AGENT, Choices, Resolved, resolve
from skillhub.chat.models import Chat, Project
from skillhub.library import access as library
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.library.subscriptions import as_used


def project_of(chat: Chat) -> Project | None:
    """A deleted project keeps hold of its chats, so that undo can bring them back."""
    return chat.project if chat.project and not chat.project.deleted_at else None


def choices_of(holder: Chat | Project | None) -> Choices:
    if not holder:
        return Choices()
    agent = NO_AGENT if isinstance(holder, Chat) and holder.no_agent else holder.agent_id
    return Choices(holder.tools, agent, dict.fromkeys(holder.pinned, True) | dict.fromkeys(holder.skills_off, False))


def outline(chat: Chat) -> Resolved:
    """Without reading the agent, so without its skills."""
    return resolve(choices_of(chat), choices_of(project_of(chat)), lambda pk: ())


def tools_are_on(chat: Chat) -> bool:
    return outline(chat).tools.value


class Setup:
    def __init__(self, chat: Chat, about_to_choose: Skill | None = None) -> None:
        """The page of a chat that is not saved yet shows an agent that the user may not have taken up."""
        self._chat, self.project = chat, project_of(chat)
        find = cache(lambda pk: None if pk == NO_AGENT else about_to_choose or agents.running(chat.owner, pk))
        self.resolved = resolve(
            choices_of(chat), choices_of(self.project), lambda pk: each.agent.skill_ids if (each := find(pk)) else ()
        )
        self.agent: Skill | None = find(self.resolved.agent.value)

    @property
    def agent_is_gone(self) -> bool:
        """The chat then has no skills at all. Falling back to the user's own would widen it unasked."""
        return self.resolved.agent.value != NO_AGENT and not self.agent

    def usable(self, ids: Collection[int]) -> dict[int, Skill]:
        """Those of these skills that may be active in the chat at this moment."""
        allowed = [pk for pk in ids if self.resolved.allows(pk)]
        if self.agent:
            return agents.usable_skills(self._chat.owner, allowed)
        return library.usable_among(self._chat.owner, allowed, self.resolved.on)

    def reasons(self) -> dict[int, str]:
        """Why each skill that is active for every message is so."""
        words = {"chat": _("It is pinned to this chat.")}
        if self.project:
            words["project"] = _("The project %(name)s switches it on.") % {"name": self.project.name}
        if self.agent:
            words["agent"] = _("It is a skill of the agent %(name)s.") % {"name": self.agent.name}
        return {pk: words[self.resolved.skills[pk].source] for pk in self.resolved.on}

    def by_command(self, command: str) -> Skill | None:
        """An agent's own skill comes before any other of that name."""
        own = as_used(self.usable(self.resolved.on).values(), self._chat.owner) if self.agent else []
        named = next((each for each in own if each.slug == command.casefold()), None)
        return named or library.by_command(self._chat.owner, command)

    def objection(self, skill: Skill) -> str:
        """Why this chat keeps the skill out, if it does."""
        if self.resolved.allows(skill.pk):
            return ""
        names = {"skill": skill.name, "agent": self.agent and self.agent.name}
        if not (setting := self.resolved.skills.get(skill.pk)):
            return _("%(skill)s is not a skill of the agent %(agent)s, which uses no other.") % names
        if setting.source == "project":
            return _("%(skill)s is switched off in this chat's project.") % names
        return _("%(skill)s is switched off in this chat.") % names
