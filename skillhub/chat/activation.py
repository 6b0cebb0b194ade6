"""Decides which skills are active for a message, and why."""

from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.chat import reads
from skillhub.chat.models import Chat, Turn
from skillhub.chat.setup import Setup
from skillhub.core.prepared import prepared
from skillhub.engine import router
from skillhub.library import drafts
from skillhub.library.models import Draft, Skill
from skillhub.library.routing import route_for
from skillhub.library.subscriptions import as_used
from skillhub.library.templatetags.skills import name_for
from skillhub.skillformat import SkillFileError

MAX_ARGUMENTS = 10_000  # The model has the whole message anyway.


@dataclass(frozen=True)
class Activation:
    skills: list[dict[str, Any]] = field(default_factory=list)
    runners_up: list[int] = field(default_factory=list)
    notice: str = ""
    scores: list[tuple[int, float]] = field(default_factory=list)
    routed: bool = False
    chosen: int | None = None


@dataclass(frozen=True)
class Foresight:
    """A routing made before the chat is locked, and what it assumed."""

    previous_id: int | None
    off: frozenset[int]
    routing: router.Routing


def chip(skill_id: int | None, name: str, reason: str, arguments: str) -> dict[str, Any]:
    return {"id": skill_id, "name": name, "reason": reason, "arguments": arguments[:MAX_ARGUMENTS]}


def chip_for(skill: Skill, reader: User, reason: str, arguments: str) -> dict[str, Any]:
    """The prompt goes by the name, so a translated one is kept beside it."""
    label = name_for(skill, reader)
    return chip(skill.pk, skill.name, reason, arguments) | ({} if label == skill.name else {"label": label})


def foresee(chat: Chat, text: str, previous: Turn | None, chosen: int | None = None) -> Foresight | None:
    """Routing takes milliseconds, or seconds while a library is first read. Under SQLite's lock, all would wait."""
    setup = Setup(chat)
    if chat.draft_id or not (setup.resolved.tools.value and setup.resolved.is_open):
        return None
    commands, rest = router.split_commands(text)
    off, settled = frozenset(setup.resolved.off), chosen is not None or bool(_named(setup, commands)[0])
    last = router.LastTurn() if settled else _last_turn(previous, chat)
    routing = route_for(chat.owner, rest, last, without=off, by_words=settled)
    return Foresight(previous.pk if previous else None, off, routing)


def activate(
    chat: Chat, text: str, previous: Turn | None, foreseen: Foresight | None = None, chosen: int | None = None
) -> Activation:
    commands, rest = router.split_commands(text)
    setup = Setup(chat)
    if setup.agent_is_gone:
        raise ValidationError(
            _("This chat's agent was deleted, withdrawn, or is a team's that you left. Choose another in its settings.")
        )
    if not setup.resolved.tools.value:
        return Activation(notice=_("Tools is off in this chat, so no skill applies.") if commands else "")
    if chat.draft:
        return _trial_of(
            chat.draft, previous.skills[0]["arguments"] if previous and previous.skills and not commands else rest
        )
    reasons, notices = _named(setup, commands)
    if chosen is not None:
        reasons, notices = {chosen: _("You chose it for this message.")} if chosen else {}, []
    # A follow-up such as "go ahead" is no new $ARGUMENTS.
    kept = {
        each["id"]: each["arguments"] for each in (previous.skills if previous else ()) if each["id"] not in reasons
    }
    now = previous.pk if previous else None, frozenset(setup.resolved.off)
    if not foreseen or (foreseen.previous_id, foreseen.off) != now:
        foreseen = foresee(chat, text, previous, chosen)  # The chat changed meanwhile.
    routing = foreseen.routing if foreseen and setup.resolved.is_open else router.Routing({}, [])
    picked = {} if reasons or chosen is not None else routing.active
    reasons = picked | setup.reasons() | reasons
    found = setup.usable(reasons).values()
    usable = {skill.pk: skill for skill in as_used(found, chat.owner)}
    if setup.agent and (gone := [each.name for each in setup.agent.agent.skills if each.id in reasons.keys() - usable]):
        notices.append(_("These skills of the agent are no longer available: %(names)s.") % {"names": ", ".join(gone)})
    runners_up = [pk for pk in [*routing.active, *routing.runners_up] if pk not in reasons and chosen != 0]
    return Activation(
        [
            chip_for(usable[pk], chat.owner, reason, kept.get(pk, rest))
            for pk, reason in reasons.items()
            if pk in usable
        ],
        runners_up[: router.MAX_RUNNERS_UP],
        " ".join(notices),
        [(pk, round(score, 2)) for pk, score in routing.scores.items()],
        setup.resolved.is_open,
        chosen,
    )


def _trial_of(draft: Draft, arguments: str) -> Activation:
    try:
        return Activation([chip(None, drafts.read(draft).name, _("This chat always uses your draft."), arguments)])
    except SkillFileError as error:
        raise ValidationError(_("The draft cannot be tried yet. %(error)s") % {"error": error}) from None


def _named(setup: Setup, commands: list[str]) -> tuple[dict[int, str], list[str]]:
    reasons, notices = {}, []
    for command in commands:
        skill = setup.by_command(command)
        if not skill:
            notices.append(_("There is no skill named /%(command)s.") % {"command": command})
        elif objection := setup.objection(skill):
            notices.append(objection)
        elif not (skill.enabled or skill.pk in setup.resolved.on):
            notices.append(_("%(name)s is switched off. Switch it on under Skills, then retry.") % {"name": skill.name})
        elif not skill.user_invocable:
            notices.append(
                _("%(name)s cannot be started by name: its file sets user-invocable to false.") % {"name": skill.name}
            )
        else:
            reasons[skill.pk] = _("You named it with /%(command)s.") % {"command": command}
    return reasons, notices


def _last_turn(turn: Turn | None, chat: Chat) -> router.LastTurn:
    carried = [each["id"] for each in turn.skills if each["id"]] if turn else []
    if not (turn and carried):
        return router.LastTurn()
    staying = [skill.pk for skill in as_used(_skills(frozenset(carried)), chat.owner) if skill.keep_active]
    return router.LastTurn(staying, turn.text, "".join(text for (text,) in reads.last_answer(turn.pk)))


@prepared
def _skills(ids: frozenset[int]) -> QuerySet[Skill]:
    return Skill.objects.filter(pk__in=ids)
