"""A chat's rows as the prompt for its next step."""

import json
from collections.abc import Iterator

from django.utils import timezone

from skillhub.accounts.locale import speaking_to
from skillhub.chat import privacy, reads, transcript
from skillhub.chat.models import UNANSWERED, Chat, ToolCall, Turn
from skillhub.chat.skill_files import files_note, readable_paths
from skillhub.chat.skill_tools import listing
from skillhub.chat.toolbox import Toolbox
from skillhub.engine import prompt
from skillhub.files import attachments
from skillhub.providers import AssistantMessage, Call, Prompt, ProviderError, ToolSpec, UserMessage

MAX_STEPS = 15


def build_prompt(turn: Turn, window: int | None, *, with_tools: bool = True) -> Prompt:
    """Also sets `turn.forgets`, which is saved with the step."""
    fitted, turn.forgets = prompt_of(turn, Toolbox(turn.chat, turn), _exchanges(turn), window, with_tools=with_tools)
    if turn.model and not turn.model.may_see_private:  # The marks are read last, so that no result is newer.
        turn.chat.refresh_from_db(fields=["private_origins"])
        with speaking_to(turn.chat.owner):
            if objection := privacy.objection_to_chat(turn.chat, turn.model):
                raise ProviderError(objection)
    return fitted


def prompt_of(
    turn: Turn, toolbox: Toolbox, exchanges: Iterator[prompt.Exchange], window: int | None, *, with_tools: bool
) -> prompt.Fitted:
    """`exchanges` come newest first."""
    current = next(exchanges)
    out_of_steps = len(current) > MAX_STEPS
    system, tools = briefing(turn.chat, turn, toolbox, with_tools=with_tools and not out_of_steps)
    if out_of_steps:
        system += "\n\nYou have used all your tool calls for this message. Answer now, in words."
    with speaking_to(turn.chat.owner):  # Who reads why it does not fit.
        return prompt.fit(system, tools, current, exchanges, window)


def briefing(
    chat: Chat, turn: Turn, toolbox: Toolbox | None = None, *, with_tools: bool = True
) -> tuple[str, list[ToolSpec]]:
    """The system text and the tools. The editor shows the same."""
    toolbox, notes = toolbox or Toolbox(chat, turn), []
    offers = toolbox.offers if with_tools else []
    if blocked := [each for each in offers if toolbox.objection(each.tool, each.tool.effects)]:
        offers = [each for each in offers if each not in blocked]
        notes.append(
            f"The user's team blocks these tools; say so if you need one: {', '.join(each.name for each in blocked)}."
        )
    if missing := [name for skill in toolbox.skills for name in skill.tools.missing]:
        notes.append(f"These tools are not installed here; say so if you need one: {', '.join(missing[:20])}.")
    if with_tools and not toolbox.is_sealed:
        notes += toolbox.renamings
        notes += [files_note(skill) for skill in toolbox.skills if readable_paths(skill)]
    if with_tools and toolbox.runners_up:
        notes.append("Call load_skill if one of these inactive skills fits:\n" + listing(toolbox.runners_up))
    # "Tomorrow" counts from the message, however long a card waits. A steady text also stays in providers' caches.
    now = (turn.created_at or timezone.now()).astimezone(chat.owner.zone)
    arguments = {each["name"]: each["arguments"] for each in turn.skills}
    skills = [(skill.file, arguments.get(skill.file.name, "")) for skill in toolbox.skills]
    system = prompt.system_text(skills, now, notes, agent.agent.role if (agent := toolbox.setup.agent) else "")
    return system, [ToolSpec(offer.name, offer.tool.description, offer.tool.parameters) for offer in offers]


def _exchanges(newest: Turn) -> Iterator[prompt.Exchange]:
    """Newest first, and read only as far back as the window reaches."""
    before = newest.pk + 1
    while True:
        entries = transcript.entries(reads.turns_before(newest.chat_id, before))
        yield from (exchange_of(entry, newest) for entry in entries)
        if len(entries) < reads.TURNS_A_QUERY:
            return
        before = entries[-1].turn.pk


def exchange_of(entry: transcript.Entry, newest: Turn) -> prompt.Exchange:
    replies = [
        AssistantMessage(
            step.text,
            tuple(Call(call.provider_id, call.tool, call.proposed, call.opaque) for call in calls),
            tuple(map(_result, calls)),
            step.opaque,
            step.made_by,
        )
        for step, calls in entry.steps
    ]
    may_see = not newest.model or newest.model.sees_images is not False
    attached, images = attachments.for_prompt(newest.chat.owner, entry.turn.attachments, images=may_see)
    if may_see and (photos := [each for call in entry.calls for each in call.attachments]):
        # Most protocols allow no picture in a tool's result, so it goes with the message. The result has its text.
        images += attachments.for_prompt(newest.chat.owner, photos, images=True, characters=1)[1]
    return [UserMessage(entry.turn.text, images=images, attached=attached), *replies]


def _result(call: ToolCall) -> str:
    """Every call needs one, or strict providers reject the chat for good."""
    result = call.result
    if call.state in UNANSWERED:
        result = "This call was still running when the user moved on. Its outcome is not known yet: do not repeat it."
    if not call.edited:
        return result
    # First, so that clipping keeps it: otherwise models propose the original again.
    note = f"The user changed the arguments to {json.dumps(call.arguments, ensure_ascii=False)} before approving."
    error = "Error: " if result.startswith("Error: ") else ""
    return f"{error}{note}\n{result.removeprefix(error)}"
