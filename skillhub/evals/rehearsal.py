"""Plays a case through the chat's own prompt and decisions. Its chat is never saved, and belongs to nobody."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.chat import history, privacy, proposals, replies, states, verdicts
from skillhub.chat.activation import chip
from skillhub.chat.models import CallState, Chat, Step, ToolCall, Turn, Wait
from skillhub.chat.skill_files import ReadSkillFile
from skillhub.chat.toolbox import Offer
from skillhub.chat.transcript import Entry
from skillhub.core.text import clip, storable
from skillhub.engine import router
from skillhub.engine.prompt import Exchange
from skillhub.engine.schema import read_arguments
from skillhub.evals.props import Prop, PropBox
from skillhub.evals.speaker import Speaker
from skillhub.library.binding import LoadedSkill
from skillhub.providers import ContextExceeded, Prompt, ProviderError, Reply, ToolsUnsupported, UserMessage
from skillhub.skillformat import tool_key
from skillhub.skillformat.cases.arguments import fits
from skillhub.skillformat.cases.shapes import ANY_TOOL, Canned, Case, Json
from skillhub.teams.blocks import Blocks
from skillhub.tools.base import MAX_RESULT, ToolError
from skillhub.tools.clock import message_sent
from skillhub.tools.device.base import PageTool

NO_RESULT = "Error: This tool has no result to give at present."
SHOWN_OF_AN_ANSWER, SHOWN_OF_A_CALL = 20_000, 2_000


@dataclass(frozen=True)
class Called:
    tool: str
    spellings: tuple[Json, ...]  # Its arguments as the model wrote them, and as they would run.
    state: str
    asked: bool
    canned: bool
    result: str

    def is_like(self, tool: str, arguments: Json) -> bool:
        is_named = tool == ANY_TOOL or tool_key(tool) == tool_key(self.tool)
        return is_named and any(fits(arguments, each) for each in self.spellings)


@dataclass
class Transcript:
    events: list[str | Called] = field(default_factory=list)  # Text is the model's.
    flaw: str = ""  # Why it did not end in an answer.

    @property
    def calls(self) -> list[Called]:
        return [event for event in self.events if isinstance(event, Called)]

    @property
    def answer(self) -> str:
        return "\n\n".join(event for event in self.events if isinstance(event, str))

    def shown(self) -> list[dict[str, Any]]:
        return [
            {"assistant": clip(event, SHOWN_OF_AN_ANSWER)}
            if isinstance(event, str)
            else {
                "tool": event.tool,
                "arguments": clip(storable(json.dumps(event.spellings[0], ensure_ascii=False)), SHOWN_OF_A_CALL),
                "result": clip(event.result, SHOWN_OF_A_CALL),
                **{name: getattr(event, name) for name in ("state", "asked", "canned")},
            }
            for event in self.events
        ]


class Rehearsal:
    """`skill` is None for the model alone. `attached` is the text of the case's files."""

    def __init__(self, case: Case, skill: LoadedSkill | None, speaker: Speaker, blocks: Blocks, attached: str) -> None:
        self.transcript, self._case, self._speaker, self._attached = Transcript(), case, speaker, attached
        nobody = User(pk=0, time_zone=case.time_zone or "UTC")
        self._chat = Chat(owner=nobody, tools=True)
        if attached:
            self._chat.holds_outside_text, self._chat.private_origins = True, ["files"]
        self._turn = Turn(pk=0, chat=self._chat, text=case.prompt, model=speaker.model, created_at=_moment_of(case))
        if skill:
            self._turn.skills = [chip(None, skill.file.name, "", router.split_commands(case.prompt)[1])]
        self._box = PropBox(self._chat, self._turn, [skill] if skill else [])
        self._box.blocks = blocks
        self._unused = list(case.tool_results)
        self._entries = [*self._earlier(), Entry(self._turn, [])]

    def play(self) -> None:
        """Raises ProviderError, DoesNotFit, or TimeoutError for a pattern. The transcript keeps what came before."""
        turn, entry, window = self._turn, self._entries[-1], self._speaker.window()
        while True:
            prompt, reply, made_by = self._ask(window)
            text, calls = replies.text_and_calls(reply, replies.results_seen(prompt))
            self.transcript.events += [storable(text)] if text.strip() else []
            if not calls:
                self.transcript.flaw = replies.flaw_of(reply, text)
                return
            earlier = entry.calls
            found = (call.addresses for each in self._entries for call in each.calls)
            facts = verdicts.facts_with(self._chat, (each.turn.text for each in self._entries), found)
            rows = proposals.decide_all(self._chat, turn, self._box, calls, earlier, facts)
            self.transcript.events += map(self._answer, rows)
            if proposals.out_of_steps(turn.step, earlier):
                self.transcript.flaw = _(replies.NEVER_ANSWERED)
                return
            entry.steps.append((Step(text=text, opaque=reply.opaque, made_by=made_by), rows))
            turn.step += 1

    def _ask(self, window: int | None) -> tuple[Prompt, Reply, str]:
        if objection := privacy.objection_to_chat(self._chat, self._speaker.model):
            raise ProviderError(objection)
        prompt = self._prompt(window, True)
        try:
            return prompt, *self._speaker.reply_to(prompt)
        except (ContextExceeded, ToolsUnsupported) as error:
            prompt = self._prompt(*replies.second_try(error, prompt, window))
        return prompt, *self._speaker.reply_to(prompt)

    def _prompt(self, window: int | None, with_tools: bool) -> Prompt:
        return history.prompt_of(self._turn, self._box, self._exchanges(), window, with_tools=with_tools).prompt

    def _exchanges(self) -> Iterator[Exchange]:
        for entry in reversed(self._entries):
            message, *rest = history.exchange_of(entry, self._turn)
            assert isinstance(message, UserMessage)
            yield [replace(message, attached=self._attached) if entry.turn is self._turn else message, *rest]

    def _earlier(self) -> list[Entry]:
        entries: list[Entry] = []
        for number, said in enumerate(self._case.history):
            if said.user:
                entries.append(Entry(Turn(text=said.user), []))
            elif said.assistant:
                entries[-1].steps.append((Step(text=said.assistant), []))
            else:
                row = ToolCall(provider_id=f"call{number:05}", tool=said.tool, state=CallState.DONE)
                row.arguments, row.proposed = said.arguments, json.dumps(said.arguments, ensure_ascii=False)
                self._deliver(row, self._box.named(said.tool), said.result)
                entries[-1].steps.append((Step(), [row]))
        return entries

    def _answer(self, row: ToolCall) -> Called:
        """Stands in for the user, who approves unless the case says otherwise, and then for the tool."""
        offer = self._box.named(row.tool)
        in_page = offer and isinstance(offer.tool, Prop) and isinstance(offer.tool.real, PageTool)  # It takes a click.
        asked = row.awaits_approval or bool(in_page and row.state != CallState.REFUSED)
        called = Called(row.tool, (*_as_written(row), row.arguments), row.state, asked, False, row.result)
        if row.state == CallState.REFUSED or not offer:
            return called
        canned = self._canned_for(called)
        if row.waits_for == Wait.ANSWER:
            row.state, row.result = CallState.DENIED, states.DECLINED[Wait.ANSWER]
            if canned and not canned.denied:
                row.state, row.result = CallState.DONE, states.ANSWERED + canned.result
        elif canned and canned.denied and asked:
            row.state, row.result = CallState.DENIED, states.DENIED
        else:
            self._deliver(row, offer, canned.result if canned and canned.result else self._usual(row, offer))
        return replace(called, state=row.state, canned=bool(canned), result=row.result)

    def _canned_for(self, call: Called) -> Canned | None:
        """Results that fit a call are given in order, and the last of them from then on."""
        fitting = [each for each in self._unused if call.is_like(each.tool, each.arguments)]
        if len(fitting) > 1 and fitting[0].arguments in [each.arguments for each in fitting[1:]]:
            self._unused.remove(fitting[0])
        return fitting[0] if fitting else None

    def _usual(self, row: ToolCall, offer: Offer) -> str:
        if isinstance(offer.tool, Prop) and isinstance(offer.tool.real, ReadSkillFile):  # They are part of the skill.
            try:
                return offer.tool.real.read(row.arguments)
            except ToolError as error:
                return f"Error: {error}"
        return "Done." if offer.tool.effects.writes or row.writes else NO_RESULT

    def _deliver(self, row: ToolCall, offer: Offer | None, result: str) -> None:
        row.result = clip(storable(result), MAX_RESULT)
        row.state = CallState.FAILED if result.startswith("Error: ") else CallState.DONE
        if not offer:
            return
        try:
            with message_sent(self._turn.created_at):
                effects = offer.tool.checked_plan(self._chat.owner, row.arguments).effects
        except ToolError:  # In an earlier turn, which is taken as it is written.
            effects = offer.tool.effects
        verdicts.leave_marks(self._chat, offer.tool.ref, effects)
        if offer.tool.ref == "built-in:web_search":
            row.addresses = sorted(verdicts.addresses_in([row.result]))


def _as_written(row: ToolCall) -> list[Json]:
    try:
        return [read_arguments(row.proposed)]
    except ValueError:
        return []


def _moment_of(case: Case) -> datetime:
    if not case.now:
        return timezone.now()
    moment = datetime.fromisoformat(case.now)
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(case.time_zone or "UTC"))
