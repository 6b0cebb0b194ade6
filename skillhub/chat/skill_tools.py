"""The chat's own tools, with which the model reaches the skills that the router did not activate."""

from dataclasses import replace

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import usage
from skillhub.chat.activation import chip_for
from skillhub.chat.changes import changing, update_turn
from skillhub.chat.models import Chat, Turn
from skillhub.chat.setup import Setup
from skillhub.engine.index import Card
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.library import access as library
from skillhub.library import binding
from skillhub.library.models import Skill
from skillhub.library.routing import search_for
from skillhub.library.templatetags.skills import name_for
from skillhub.tools.base import Plan, Tool, ToolContext, ToolError


def listing(cards: list[Card]) -> str:
    def short(text: str) -> str:  # A description often ends with when to use the skill.
        return text if len(text) <= 560 else f"{text[:300]} … {text[-250:]}"

    return "\n".join(f"- {card.slug}: {short(' '.join(card.description.split()))}" for card in cards)


def _one_text(name: str) -> Json:
    return {"type": "object", "properties": {name: {"type": "string", "maxLength": 1000}}, "required": [name]}


class _ChatTool(Tool):
    effects = Effects()

    def __init__(self, chat: Chat, turn: Turn, setup: Setup) -> None:
        self.ref, self.chat, self.turn, self.resolved = f"chat:{self.name}", chat, turn, setup.resolved


class SearchSkills(_ChatTool):
    name, parameters = "search_skills", _one_text("query")
    description = "Search the user's other skills by keywords, when no active or listed skill fits."

    @property
    def title(self) -> str:
        return _("Search skills")

    def run(self, context: ToolContext, arguments: Json) -> str:
        matches = search_for(self.chat.owner, arguments["query"][:1000], 8, without=self.resolved.off)
        cards = [match.card for match in matches if self.resolved.allows(match.card.id)]
        return listing(cards) or "No skill matches those words."


class LoadSkill(_ChatTool):
    name, parameters = "load_skill", _one_text("name")
    description = "Activate one of the user's skills by name, to get its instructions and tools."

    @property
    def title(self) -> str:
        return _("Load skill")

    def _find(self, name: str) -> Skill:
        skill = library.by_command(self.chat.owner, name)
        if not (skill and skill.enabled and skill.model_invocable and self.resolved.allows(skill.pk)):
            raise ToolError(f'No skill named "{name}" can be loaded.')
        return skill

    def plan(self, user: User, arguments: Json) -> Plan:
        skill = self._find(arguments["name"])
        (tools,) = binding.bind([skill], self.chat.owner)
        private = [tool.name for tool in tools.found.values() if tool.effects.reads_private]
        text = (
            _("Activates %(name)s, which can reach private data through %(tools)s.")
            if private
            else _("Activates %(name)s.")
        )
        summary = text % {"name": name_for(skill, self.chat.owner), "tools": ", ".join(private)}
        return Plan(summary, replace(self.effects, risky=bool(private), always_asks=True))

    def run(self, context: ToolContext, arguments: Json) -> str:
        skill = self._find(arguments["name"])
        with changing(self.chat.pk) as chat:
            turn = Turn.objects.get(pk=self.turn.pk)
            if all(each["id"] != skill.pk for each in turn.skills):
                loaded = chip_for(skill, chat.owner, _("The model loaded it."), turn.text)
                update_turn(chat, turn, skills=[*turn.skills, loaded])
                usage.count([skill.pk], "uses")
        return f"{skill.name} is now active. Follow its instructions."
