"""Which of a user's skills a message is about."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from skillhub.core.words import gettext_noop
from skillhub.engine.index import Card, Index, Match
from skillhub.engine.terms import terms

if TYPE_CHECKING:
    from skillhub.engine.embedder import Embedder

MAX_PICKED, MAX_RUNNERS_UP, MAX_RANKED = 2, 5, 10
# On the scale of `Match.score`, where 1 activates a skill.
CLEAR = 1.3  # It needs this to join another skill, or to break into a conversation.
NEAR = 0.7  # Once any skill is offered, so are those that reach this.
TIE_BY_MEANING, TIE_BY_WORDS = 0.97, 0.89  # A share of the best score.
MAX_CLAUSES = 3
_JOINT = re.compile(
    r"[.?!;]\s+|\n+|,? (?:and (?:also|then)|as well as|and(?= \w+ (?:me|it|them|my|the|a|an|some|any|you|is|are)\b))\s"
    r"|, (?:and|then|also|plus) |[。？！；]|然后|并且|顺便|それから"
)
_COMMAND = re.compile(r"\s*/([^\s/]{1,100}?)[,:]?(?:\s+|\Z)")
_REFERS_BACK = re.compile(
    r"^\W*(?:yes|yeah|yep|no|ok|okay|sure|and|also|then|actually|what about|how about)\b"
    r"|\b(?:go ahead|go on|continue|again|instead|them|those|(?:that|this|first|second|last|other) one)\b"
    r"|\b(?!is\b|was\b)\w+ (?:it|that)\b(?:\W*$| to\b| for\b| now\b| please\b)"
    r"|^(?:好|是|对|行|可以|继续|那|再|はい|お願い)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LastTurn:
    skills: Sequence[int] = ()
    question: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Routing:
    active: dict[int, str]  # Each with the reason, in words for the user.
    runners_up: list[int]
    scores: dict[int, float] = field(default_factory=dict)  # The best matches, best first, active or not.
    cards: dict[int, Card] = field(default_factory=dict)  # Of every skill above that the index holds.


def split_commands(text: str) -> tuple[list[str], str]:
    """The `/names` that open a message, and the rest of it."""
    names: list[str] = []
    at = 0
    while len(names) < 10 and (found := _COMMAND.match(text, at)):
        names.append(found[1])
        at = found.end()
    return names, text[at:]


def route(
    index: Index,
    text: str,
    last: LastTurn,
    embedder: "Embedder | None" = None,
    translate: Callable[[str], str] = str,
) -> Routing:
    text = _ends_of(text)
    wanted = terms(text)
    if not wanted and len(text.split()) < 4:  # Such as "go ahead".
        embedder = None
    matches = index.search(text, MAX_RANKED, embedder)
    picked = _winners(matches)
    by_clause = _by_clause(index, text, embedder) if matches and matches[0].score >= NEAR else []
    if not any(match.example for match in picked):
        picked = _one_for_each_request(by_clause) or picked
    fitting = [match.card.id for match in matches if match.score >= (NEAR if match.by_meaning else 0)]
    fitting[1:1] = [found[0].card.id for found in by_clause if found[0].score >= 1]
    refers_back = bool(last.skills and _REFERS_BACK.search(text))
    continues = bool(last.skills) and _continues(text, wanted, last)
    if refers_back or continues:  # A reply such as "Lisbon, on Friday" is a little like many skills.
        picked = [match for match in picked if match.score >= CLEAR or match.example or not match.by_meaning]
    active = {match.card.id: _reason(match, text, translate) for match in picked}
    rank = {match.card.id: at for at, match in enumerate(matches)}
    triggered = index.triggered(text)
    for skill_id in sorted(triggered, key=lambda pk: rank.get(pk, len(rank)))[:MAX_PICKED]:
        reason = translate(gettext_noop("Your message has its trigger “%(trigger)s”."))
        active[skill_id] = reason % {"trigger": triggered[skill_id]}
    for skill_id in last.skills[:4]:
        if refers_back or (not active and (skill_id in fitting or continues)):
            reason = translate(gettext_noop("It was active just before, and the topic has not changed."))
            active.setdefault(skill_id, reason)
    offered = _offered(index, matches, fitting) if active or _worth_offering(index, matches) else []
    runners_up = [pk for pk in offered if pk not in active][:MAX_RUNNERS_UP]
    scores = {match.card.id: match.score for match in matches}
    for best, *_ in by_clause:
        scores.setdefault(best.card.id, best.score)
    return Routing(active, runners_up, scores, {pk: index[pk] for pk in [*scores, *active, *runners_up] if pk in index})


def _worth_offering(index: Index, matches: list[Match]) -> bool:
    """Among 20 skills, one that comes near is worth a line in the prompt. Among 200, one always does."""
    enough = NEAR + (1 - NEAR) * min(1, math.log10(max(1, len(index) / 20)))
    return not any(match.by_meaning for match in matches) or matches[0].score >= enough


def _offered(index: Index, matches: list[Match], fitting: list[int]) -> list[int]:
    # By words alone, each of a few skills is a runner-up, so the model can find the one that shares none.
    blind = len(index) <= MAX_RUNNERS_UP and not any(match.by_meaning for match in matches)
    return list(dict.fromkeys([*fitting, *(index if blind else ())]))


def _ends_of(text: str) -> str:
    """In a long paste, the request stands at the top or the bottom."""
    return text if len(text) <= 2000 else f"{text[:1000]} {text[-1000:]}"


def _winners(matches: list[Match]) -> list[Match]:
    """The best, with one that is as good. Of three or more that are as good, the model is left to choose."""
    if not matches or (best := matches[0]).score < 1:
        return []
    if best.example:
        return [match for match in matches if match.example][:MAX_PICKED]
    tie = best.score * (TIE_BY_MEANING if best.by_meaning else TIE_BY_WORDS)
    close = [match for match in matches if match.score >= tie]
    return close if len(close) <= MAX_PICKED else []


def _by_clause(index: Index, text: str, embedder: "Embedder | None") -> list[list[Match]]:
    """A message that asks for two things may, as a whole, be much like neither."""
    clauses = [clause for clause in _JOINT.split(text) if len(terms(clause)) > 1] if len(text) <= 500 else []
    if not 1 < len(clauses) <= MAX_CLAUSES or len(index) < 2:
        return []
    return [matches for clause in clauses if (matches := index.search(clause, 3, embedder))]


def _one_for_each_request(found: list[list[Match]]) -> list[Match]:
    """Two skills, if parts of the message clearly ask for different ones."""
    first, *others = sorted(found, key=lambda matches: -matches[0].score) or [[]]
    for matches in others:
        serves_both = any(
            each.card.id == first[0].card.id and each.score >= 0.85 * matches[0].score for each in matches
        )
        if matches[0].score >= (CLEAR if matches[0].by_meaning else 1) and not serves_both:
            return [first[0], matches[0]] if _winners(first) and _winners(matches) else []
    return []


def _reason(match: Match, text: str, translate: Callable[[str], str]) -> str:
    if match.example:
        return translate(gettext_noop("Your message is like its example “%(example)s”.")) % {
            "example": match.example[:200]
        }
    words = [word for word in dict.fromkeys(re.findall(r"\w+", text)) if terms(word) & match.shared]
    if not words:
        return translate(gettext_noop("It is close in meaning to your message."))
    reason = gettext_noop("It matches %(words)s.")
    if match.by_meaning:
        reason = gettext_noop("It is close in meaning, and matches %(words)s.")
    return translate(reason) % {"words": ", ".join(f"“{word[:40]}”" for word in words[:4])}


def _continues(text: str, wanted: set[str], last: LastTurn) -> bool:
    if len(wanted) <= 1 or (len(text) <= 20 and len(text.split()) <= 3 and text.isascii()):
        return True
    answers_a_question = bool(re.search("[?？]", last.answer[-300:])) and not re.search("[?？]", text)
    return answers_a_question or 4 * len(wanted & terms(_ends_of(f"{last.question} {last.answer}"))) >= len(wanted)
