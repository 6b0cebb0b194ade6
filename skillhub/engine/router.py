"""Which of a user's skills a message is about."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from skillhub.engine.index import Card, Index, Match
from skillhub.engine.terms import terms

MAX_PICKED, MAX_RUNNERS_UP = 2, 5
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


def route(index: Index, text: str, last: LastTurn) -> Routing:
    text = _ends_of(text)
    wanted = terms(text)
    matches = index.search(wanted, MAX_PICKED + MAX_RUNNERS_UP)
    active = {match.card.id: _reason(match, text) for match in _winners(matches, len(wanted), len(index.cards))}
    rank = {match.card.id: at for at, match in enumerate(matches)}
    triggered = index.triggered(text)
    for skill_id in sorted(triggered, key=lambda pk: rank.get(pk, len(rank)))[:MAX_PICKED]:
        active[skill_id] = f"Your message has its trigger “{triggered[skill_id]}”."
    for skill_id in last.skills[:4]:
        if _REFERS_BACK.search(text) or (not active and (skill_id in rank or _continues(text, wanted, last))):
            active.setdefault(skill_id, "It was active just before, and the topic has not changed.")
    # In a small library every skill is a runner-up, so the model can find the one that shares no word.
    others = index.cards if len(index.cards) <= MAX_RUNNERS_UP else ()
    runners_up = [pk for pk in dict.fromkeys([*rank, *others]) if pk not in active]
    cards = {pk: index.cards[pk] for pk in [*rank, *active, *runners_up] if pk in index.cards}
    return Routing(active, runners_up[:MAX_RUNNERS_UP], {match.card.id: match.score for match in matches}, cards)


def _ends_of(text: str) -> str:
    """In a long paste, the request stands at the top or the bottom."""
    return text if len(text) <= 2000 else f"{text[:1000]} {text[-1000:]}"


def _winners(matches: list[Match], word_count: int, skill_count: int) -> list[Match]:
    if not matches:
        return []
    best = matches[0].score
    close = [match for match in matches if match.score >= 0.8 * best]
    # One shared word can be enough. The more words and skills there are, the more of them meet by chance.
    enough = best >= 0.7 + 0.3 * math.log2(max(1, word_count * math.sqrt(skill_count) / 14))
    return close if enough and len(close) <= MAX_PICKED else []


def _reason(match: Match, text: str) -> str:
    words = [word for word in dict.fromkeys(re.findall(r"\w+", text)) if terms(word) & match.shared]
    return "It matches " + (", ".join(f"“{word[:40]}”" for word in words[:4]) or "your message") + "."


def _continues(text: str, wanted: set[str], last: LastTurn) -> bool:
    if len(wanted) <= 1 or (len(text) <= 20 and len(text.split()) <= 3 and text.isascii()):
        return True
    answers_a_question = bool(re.search("[?？]", last.answer[-300:])) and not re.search("[?？]", text)
    return answers_a_question or 4 * len(wanted & terms(_ends_of(f"{last.question} {last.answer}"))) >= len(wanted)
