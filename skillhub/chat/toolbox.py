"""The permission boundary: what a turn may call at this moment."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q
from django.utils import translation

from skillhub.chat.models import Allowance, Chat, ToolCall, Turn
from skillhub.chat.permissions import every_chat_tools
from skillhub.chat.setup import Setup
from skillhub.chat.skill_files import ReadSkillFile, readable_paths
from skillhub.chat.skill_scripts import script_tool
from skillhub.chat.skill_tools import LoadSkill, SearchSkills
from skillhub.engine.index import Card
from skillhub.engine.policy import Effects
from skillhub.library import drafts
from skillhub.library.binding import LoadedSkill, load
from skillhub.library.routing import index_for
from skillhub.skillformat import SkillFileError, tool_key
from skillhub.teams import blocks
from skillhub.teams.blocks import Blocks
from skillhub.tools.base import Tool, ToolError


@dataclass(frozen=True)
class Offer:
    name: str  # What the model calls it.
    tool: Tool
    skill: LoadedSkill | None = None


def _active_skills(chat: Chat, turn: Turn, setup: Setup) -> list[LoadedSkill]:
    if chat.draft:
        try:
            return [drafts.load(chat.draft, chat.owner)]
        except SkillFileError:  # The user has broken it since sending.
            return []
    ids = [each["id"] for each in turn.skills]
    usable = setup.usable(ids)
    return load([usable[pk] for pk in ids if pk in usable], chat.owner)


class Toolbox:
    """Built from the rows each time: for the prompt, again to decide a call, and again to run it."""

    def __init__(self, chat: Chat, turn: Turn, skills: list[LoadedSkill] | None = None) -> None:
        """A skill's tests give `skills`, and get nothing else: their chat has no rows."""
        self.chat, self.setup = chat, Setup(chat)
        self.runners_up: list[Card] = []
        self.offers: list[Offer] = []
        self._by_key: dict[str, Offer] = {}
        allowed = self.setup.resolved.tools.value and chat.owner.is_active
        is_open = allowed and self.setup.resolved.is_open and skills is None
        self.skills = (_active_skills(chat, turn, self.setup) if skills is None else skills) if allowed else []
        self.renamings: list[str] = []
        # Not even load_skill or a tool that is on for every chat: the text that it works on may ask for either.
        self.is_sealed = bool(self.skills) and all(skill.file.wants_no_tools for skill in self.skills)
        if self.is_sealed:
            return
        if scripts := script_tool(self.skills):
            self._offer(scripts)
        listed = [
            (skill, name, self._offer(tool, skill)) for skill in self.skills for name, tool in skill.tools.found.items()
        ]
        for skill, name, offer in listed:  # A renamed tool still answers to the name in the skill's instructions.
            if self._by_key.setdefault(tool_key(name), offer) is not offer:
                self.renamings.append(
                    f"Where the skill {skill.slug} says {name}, call {offer.name}: {name} is another's."
                )
        for tool in every_chat_tools(chat.owner) if is_open else ():
            if not any(skill.file.disallows(tool.name) for skill in self.skills):
                self._offer(tool)
        if any(map(readable_paths, self.skills)):
            self._offer(ReadSkillFile(self.skills))
        if is_open and not chat.draft_id:
            self._add_skill_finders(chat, turn)

    def _add_skill_finders(self, chat: Chat, turn: Turn) -> None:
        cards, off = index_for(chat.owner), self.setup.resolved.off
        passed_over = {each["id"] for each in turn.skills} | off
        self.runners_up = [cards[pk] for pk in turn.runners_up if pk in cards and pk not in passed_over]
        others = len(cards) - sum(pk in cards for pk in passed_over)
        if others:
            self._offer(LoadSkill(chat, turn, self.setup))
        if others > len(self.runners_up):
            self._offer(SearchSkills(chat, turn, self.setup))

    def _offer(self, tool: Tool, skill: LoadedSkill | None = None) -> Offer:
        if offer := self._with_ref(tool.ref):
            return offer
        name = tool.name if tool_key(tool.name) not in self._by_key else f"{tool.name[:58]}_{len(self.offers) + 1}"
        offer = self._by_key[tool_key(name)] = Offer(name, tool, skill)
        self.offers.append(offer)
        return offer

    def _with_ref(self, ref: str) -> Offer | None:
        return next((offer for offer in self.offers if offer.tool.ref == ref), None)

    def named(self, name: str) -> Offer | None:
        return self._by_key.get(tool_key(name))

    def always_allows(self, tool: Tool, origin: str) -> bool:
        listing = [each for each in self.skills if tool.ref in each.tools.bindings.values()]
        here = Q(chat=self.chat) | Q(skill__in=[each.version.skill_id for each in listing if each.version])
        same = Q(owner=self.chat.owner_id, tool_ref=tool.ref, tool_version=tool.version, origin=origin)
        return Allowance.objects.filter(here, same).exists()

    @cached_property
    def blocks(self) -> Blocks:
        return blocks.for_user(self.chat.owner, using={each.team_id for each in self.skills if each.team_id})

    def objection(self, tool: Tool, effects: Effects) -> str:
        """Why one of the user's teams forbids this, if one does. Nothing overrides it."""
        return self.blocks.tool(tool.name) or (self.blocks.host(effects.origin) if "://" in effects.origin else "")

    def why_not(self, name: str) -> str:
        for skill in self.skills:
            if tool_key(name) in map(tool_key, skill.tools.missing):
                with translation.override(None):  # The model reads it.
                    return skill.tools.why_missing(skill.file.name, name)
        return f"No active skill lists the tool {name}, so it was not run."

    def offer_for(self, call: ToolCall) -> Offer:
        """The very tool that the user was shown, if the chat may still call it."""
        if not (offer := self._with_ref(call.tool_ref)):
            raise ToolError(f"{call.tool} is no longer allowed: Tools is off, or its skill or the tool was changed.")
        if offer.tool.version != call.tool_version:
            raise ToolError(f"{call.tool} was edited after this call was proposed, so the call was not run.")
        return offer
