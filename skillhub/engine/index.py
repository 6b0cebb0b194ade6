"""Finds skills by the words that they share with a text."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skillhub.engine.terms import fold, terms

NAME_WEIGHT = 1.5
# In a small library these are rare, yet they say little of what a message is about.
VAGUE, VAGUE_WEIGHT = (
    terms("add change check create data find list manage read search set show time update work write"),
    0.4,
)


@dataclass(frozen=True)
class Card:
    """What the router knows of a skill."""

    id: int
    slug: str
    name: str
    description: str
    cues: Sequence[str] = ()  # Example messages, and when to use it.
    triggers: Sequence[str] = ()


@dataclass(frozen=True)
class Match:
    card: Card
    score: float  # About 1 for each shared word that no other skill has.
    shared: frozenset[str]


class Index:
    def __init__(self, cards: Iterable[Card]) -> None:
        self.cards = {card.id: card for card in cards}
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        self._triggers = [(fold(each), card) for card in self.cards.values() for each in card.triggers if each.strip()]
        for card in self.cards.values():
            own = terms(" ".join((card.description, *card.cues)))
            # A long description meets more words by chance, so each counts for a little less.
            weight = min(1.0, (12 / max(1, len(own))) ** 0.15)
            for term in own:
                self._postings[term][card.id] = weight
            for term in terms(card.name):
                self._postings[term][card.id] = NAME_WEIGHT

    def search(self, wanted: set[str], limit: int) -> list[Match]:
        known, count = wanted & self._postings.keys(), len(self.cards)
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(known):
            holders = self._postings[term]
            rarity = math.log1p(count / len(holders)) / math.log1p(count) * (VAGUE_WEIGHT if term in VAGUE else 1)
            for card_id, weight in holders.items():
                scores[card_id] += weight * rarity
        return [
            Match(self.cards[pk], scores[pk], frozenset(term for term in known if pk in self._postings[term]))
            for pk in heapq.nlargest(limit, scores, key=scores.__getitem__)
        ]

    def triggered(self, text: str) -> dict[int, str]:
        """One ASCII word matches as a whole word; any other trigger matches anywhere."""
        text = fold(text)
        words = set(re.findall("[a-z0-9]+", text))
        return {
            card.id: trigger
            for trigger, card in self._triggers
            if trigger in (words if trigger.isascii() and trigger.isalnum() else text)
        }
