"""Asks the chat's router about a skill that may not be saved, or switched on."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.engine import router
from skillhub.engine.index import Card, Index
from skillhub.engine.router import LastTurn, Routing
from skillhub.engine.terms import fold
from skillhub.evals.grading import Finding
from skillhub.library import routing
from skillhub.skillformat import SkillFile, slugify
from skillhub.skillformat.cases.arguments import bare
from skillhub.skillformat.cases.shapes import Case

TESTED = 0  # The id of the skill under test.
MAX_NEIGHBOURS, MESSAGES_EACH = 30, 10
# Routes a message among the other skills, with these cards added or put in the place of those with their ids.
Rivals = Callable[[str, LastTurn, Sequence[Card]], Routing]


def enabled_skills(user: User, without: Collection[int]) -> Rivals:
    return lambda text, last, cards: routing.route_for(user, text, last, without=without, with_cards=cards)


def among(index: Index, without: Collection[int] = ()) -> Rivals:
    return lambda text, last, cards: routing.route_among(index.changed(without, cards), text, last)


def held_out(card: Card, message: str) -> Card:
    """A message that the router has as an example would find itself, whatever the skill is like."""
    return replace(card, cues=[cue for cue in card.cues if bare(cue) != bare(message)])


class Triggered(NamedTuple):
    is_active: bool
    finding: Finding


def trigger(case: Case, skill: SkillFile, rivals: Rivals) -> Triggered:
    expected = _("Triggers the skill") if case.should_trigger else _("Does not trigger the skill")
    is_active, evidence = _route(case, skill, rivals)
    return Triggered(is_active, Finding(expected, is_active == case.should_trigger, evidence))


def _route(case: Case, skill: SkillFile, rivals: Rivals) -> tuple[bool, str]:
    commands, text = router.split_commands(case.prompt)
    if skill.slug in map(slugify, commands):
        return skill.user_invocable, _("The message names it.")
    if not skill.model_invocable:
        return False, _("Its file says that it is only ever started by name.")
    found = rivals(text, _last_turn(case, skill), [held_out(routing.card_of_file(skill, TESTED), text)])
    if TESTED in found.active:
        return True, found.active[TESTED]
    winners = ", ".join(found.cards[pk].name for pk in found.active)
    outcome = _("It went to %(names)s.") % {"names": winners} if winners else _("It triggered no skill.")
    offered = _("This skill was offered to the model, but not activated.") if TESTED in found.runners_up else ""
    return False, f"{outcome} {offered}".strip()


def _last_turn(case: Case, skill: SkillFile) -> LastTurn:
    """The earlier messages count as having had the skill."""
    if not case.history:
        return LastTurn()
    question = next(each.user for each in reversed(case.history) if each.user)
    return LastTurn([TESTED] if skill.keep_active else [], question, case.history[-1].assistant)


@dataclass(frozen=True)
class Taken:
    message: str
    skill: str  # Whose message it is.
    is_lost: bool  # That skill had it, and has it no longer. Otherwise the two share it, or nobody had it.


def neighbours(skill: SkillFile, others: Mapping[int, Card], rivals: Rivals, beat: Callable[[], None]) -> list[Card]:
    """The skills whose messages it is likeliest to take: those that have its triggers, then those that are like it."""
    if len(others) <= MAX_NEIGHBOURS:
        return list(others.values())
    triggers = [fold(each) for each in skill.triggers[:100]]
    cues = ((pk, fold(" ".join(card.cues))) for pk, card in (others.items() if triggers else ()))
    near = [pk for pk, text in cues if any(each in text for each in triggers)][: MAX_NEIGHBOURS // 2]
    scores: dict[int, float] = {}
    for text in [f"{skill.name} {skill.description}", *skill.examples[:20]]:
        beat()
        for pk, score in rivals(text, LastTurn(), []).scores.items():
            scores[pk] = max(score, scores.get(pk, 0))
    return [others[pk] for pk in dict.fromkeys([*near, *sorted(scores, key=lambda pk: -scores[pk])])][:MAX_NEIGHBOURS]


def taken(message: str, owner: Card, old: SkillFile | None, new: SkillFile, rivals: Rivals) -> Iterator[Taken]:
    """Another skill's message, if the new version would be triggered by it where the old one is not."""

    def active_with(skill: SkillFile | None) -> Collection[int]:
        ours = [routing.card_of_file(skill, TESTED)] if skill and skill.model_invocable else []
        return rivals(message, LastTurn(), [held_out(owner, message), *ours]).active

    if TESTED in (after := active_with(new)) and TESTED not in (before := active_with(old)):
        yield Taken(message[:500], owner.name, owner.id in before and owner.id not in after)
