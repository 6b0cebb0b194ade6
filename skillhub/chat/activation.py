"""Decides which skills are active for a message, and why."""

from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError

from skillhub.chat.models import Chat, Step, Turn
from skillhub.engine import router
from skillhub.library import access as library
from skillhub.library import drafts
from skillhub.library.models import Draft, Skill
from skillhub.library.routing import index_for
from skillhub.library.subscriptions import as_used
from skillhub.skillformat import SkillFileError

MAX_ARGUMENTS = 10_000  # The model has the whole message anyway.


@dataclass(frozen=True)
class Activation:
    skills: list[dict[str, Any]] = field(default_factory=list)
    runners_up: list[int] = field(default_factory=list)
    notice: str = ""


def chip(skill_id: int | None, name: str, reason: str, arguments: str) -> dict[str, Any]:
    return {"id": skill_id, "name": name, "reason": reason, "arguments": arguments[:MAX_ARGUMENTS]}


def activate(chat: Chat, text: str, previous: Turn | None) -> Activation:
    commands, rest = router.split_commands(text)
    if not chat.tools:
        return Activation(notice="Tools is off in this chat, so no skill applies." if commands else "")
    if chat.draft:
        return _trial_of(
            chat.draft, previous.skills[0]["arguments"] if previous and previous.skills and not commands else rest
        )
    reasons, notices = _named(chat, commands)
    # A follow-up such as "go ahead" is no new $ARGUMENTS.
    kept = {
        each["id"]: each["arguments"] for each in (previous.skills if previous else ()) if each["id"] not in reasons
    }
    routing = router.route(index_for(chat.owner), rest, _last_turn(previous, chat))
    picked = {} if reasons else routing.active
    reasons = picked | dict.fromkeys(chat.pinned, "It is pinned to this chat.") | reasons
    found = library.usable_among(chat.owner, reasons, chat.pinned).values()
    usable = {skill.pk: skill for skill in as_used(found, chat.owner)}
    runners_up = [pk for pk in [*routing.active, *routing.runners_up] if pk not in reasons]
    return Activation(
        [chip(pk, usable[pk].name, reason, kept.get(pk, rest)) for pk, reason in reasons.items() if pk in usable],
        runners_up[: router.MAX_RUNNERS_UP],
        " ".join(notices),
    )


def _trial_of(draft: Draft, arguments: str) -> Activation:
    try:
        return Activation([chip(None, drafts.read(draft).name, "This chat always uses your draft.", arguments)])
    except SkillFileError as error:
        raise ValidationError(f"The draft cannot be tried yet. {error}") from None


def _named(chat: Chat, commands: list[str]) -> tuple[dict[int, str], list[str]]:
    reasons, notices = {}, []
    for command in commands:
        skill = library.by_command(chat.owner, command)
        if not skill:
            notices.append(f"There is no skill named /{command}.")
        elif not (skill.enabled or skill.pk in chat.pinned):
            notices.append(f"{skill.name} is switched off. Switch it on under Skills, then retry.")
        elif not skill.user_invocable:
            notices.append(f"{skill.name} cannot be started by name: its file sets user-invocable to false.")
        else:
            reasons[skill.pk] = f"You named it with /{command}."
    return reasons, notices


def _last_turn(turn: Turn | None, chat: Chat) -> router.LastTurn:
    carried = [each["id"] for each in turn.skills] if turn else []
    if not (turn and carried):
        return router.LastTurn()
    staying = [skill.pk for skill in as_used(Skill.objects.filter(pk__in=carried), chat.owner) if skill.keep_active]
    answer = Step.objects.filter(turn=turn).values_list("text", flat=True).last()
    return router.LastTurn(staying, turn.text, answer or "")
