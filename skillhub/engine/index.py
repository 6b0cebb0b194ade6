"""One user's skills, and how well each matches a text."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from skillhub.engine.cards import MAX_CUES, Card
from skillhub.engine.terms import fold, terms

if TYPE_CHECKING:
    from skillhub.engine.corpus import Corpus, Numbers, Slots
    from skillhub.engine.embedder import Embedder

__all__ = ["Card", "Index", "Match", "Part"]

# In a small library these are rare, yet they say little of what a message is about. To google is to search.
VAGUE, VAGUE_WEIGHT = (
    terms("add change check create data find google list manage read search set show time update work write"),
    0.4,
)
WORDS_WEIGHT = 0.09
# The likeness that activates one of 200 skills. It grows as they double, since the best comes nearer by chance.
BAR, BAR_GROWTH = 0.38, 0.021
LEAST_SHIFT, MOST_SHIFT = -0.08, 0.2  # How far the kind of message can move the bar.
SHORTLIST = 30
SAME_AS_EXAMPLE = 0.75  # The share of their words that a message and an example have in common.


@dataclass(frozen=True)
class Match:
    card: Card
    score: float  # 1 is just enough to activate it.
    shared: frozenset[str]
    by_meaning: bool = False
    example: str = ""  # One of its own that the text all but repeats.


@dataclass(frozen=True)
class Part:
    """Some of a corpus's cards."""

    corpus: "Corpus"
    slots: "Slots"  # In order.
    is_shared: bool  # Other indexes draw on the same corpus.

    @classmethod
    def of(cls, corpus: "Corpus", slots: Iterable[int], *, is_shared: bool = True) -> "Part":
        import numpy as np

        return cls(corpus, np.array(sorted(slots), np.int32), is_shared)

    def holds(self, slot: int) -> bool:
        at = self.slots.searchsorted(slot)
        return bool(at < len(self.slots) and self.slots[at] == slot)

    def slot_of(self, card_id: int) -> int | None:
        return next(filter(self.holds, self.corpus.slots_by_id.get(card_id, ())), None)

    def without(self, ids: Collection[int]) -> "Part":
        if not (gone := [slot for pk in ids if (slot := self.slot_of(pk)) is not None]):
            return self
        import numpy as np

        return replace(self, slots=np.delete(self.slots, self.slots.searchsorted(gone)))


class Index(Mapping[int, Card]):
    """Its cards, by id. Those in `shared` cost it four bytes each. `slugs` are this user's names for some."""

    def __init__(self, cards: Iterable[Card] = (), shared: Sequence[Part] = (), slugs: Mapping[int, str] = {}) -> None:
        own = {card.id: card for card in cards}
        self.parts, self._slugs = [part.without(own) for part in shared], slugs
        if own:
            from skillhub.engine.corpus import Corpus

            corpus = Corpus()
            self.parts.append(Part.of(corpus, map(corpus.add, own.values()), is_shared=False))

    def __getitem__(self, card_id: int) -> Card:
        for part in self.parts:
            if (slot := part.slot_of(card_id)) is not None:
                return self._named(part.corpus.cards[slot])
        raise KeyError(card_id)

    def __iter__(self) -> Iterator[int]:
        return (part.corpus.cards[slot].id for part in self.parts for slot in part.slots.tolist())

    def __len__(self) -> int:
        return sum(len(part.slots) for part in self.parts)

    def changed(self, without: Collection[int], cards: Sequence[Card]) -> "Index":
        """This one stays as it is. A card takes the place of any with its id."""
        return Index(cards, [part.without(without) for part in self.parts], self._slugs) if without or cards else self

    def triggered(self, text: str) -> dict[int, str]:
        text = fold(text)
        words = set(re.findall("[a-z0-9]+", text))
        found = ((part, *each) for part in self.parts for each in part.corpus.triggered(text, words))
        return {part.corpus.cards[slot].id: trigger for part, trigger, slot in found if part.holds(slot)}

    def search(self, text: str, limit: int, embedder: "Embedder | None" = None) -> list[Match]:
        """The best first. By words alone for a skill with no vector, or a text that the model cannot read."""
        if not (count := len(self)):
            return []
        import numpy as np

        wanted = terms(text)
        words = self._word_scores(wanted)
        # One shared word can be enough. The more words and skills there are, the more of them meet by chance.
        scores = np.sqrt(words / (0.7 + 0.3 * math.log2(max(1, len(wanted) * math.sqrt(count) / 14))))
        by_meaning = np.zeros(count, bool)
        if embedder and embedder.reads(text):
            likeness = self._likeness(text, embedder, np.log1p(words) * np.float32(WORDS_WEIGHT), max(limit, SHORTLIST))
            by_meaning = ~np.isnan(likeness)
            if by_meaning.any():  # A stray word in a skill with no vector must not pass for a near miss.
                scores = np.where(by_meaning, likeness, np.where(words, np.minimum(scores, scores**2), -1))
        # The best by words are looked at too, since one of them may have this very text as an example.
        best = {*_highest(scores, limit), *(at for at in _highest(words, 3) if words[at])}
        matches = [
            self._match(at, float(scores[at]), wanted, text, bool(by_meaning[at]))
            for at in sorted(best)
            if words[at] or by_meaning[at]
        ]
        return sorted(matches, key=lambda match: (-bool(match.example), -match.score))[:limit]

    def _likeness(self, text: str, embedder: "Embedder", bonus: "Numbers", shortlist: int) -> "Numbers":
        """As a share of the bar. NaN for a skill with no vector, and below 0 for one that is not among the nearest."""
        import numpy as np

        reading = embedder.read(text)
        rough = np.concatenate([part.corpus.cosines(reading.vector, part.slots) for part in self.parts]) + bonus
        found = np.where(np.isnan(rough), rough, -0.5)
        if near := [at for at in _highest(np.nan_to_num(rough, nan=-9), shortlist) if not math.isnan(rough[at])]:
            vectors = np.array([corpus.vector(slot) for corpus, slot in map(self._place, near)])
            shift = min(max(embedder.ordinariness(reading), LEAST_SHIFT), MOST_SHIFT)
            bar = BAR + BAR_GROWTH * math.log2(max(len(self), 4) / 200) + shift
            found[near] = (embedder.likeness(reading, vectors) + bonus[near]) / bar
        return found

    def _place(self, at: int) -> tuple["Corpus", int]:
        for part in self.parts:
            if at < len(part.slots):
                break
            at -= len(part.slots)
        return part.corpus, int(part.slots[at])

    def _word_scores(self, wanted: set[str]) -> "Numbers":
        """About 1 for each shared word that no other skill has."""
        import numpy as np

        found = [part.corpus.holders(wanted, part.slots) for part in self.parts]
        scores, count = [np.zeros(len(part.slots), np.float32) for part in self.parts], len(self)
        for term in sorted(set().union(*found)):
            if holders := sum(len(each[term][0]) for each in found if term in each):
                is_vague = term in VAGUE or len(term) == 1
                rarity = math.log1p(count / holders) / math.log1p(count) * (VAGUE_WEIGHT if is_vague else 1)
                for each, into in zip(found, scores, strict=True):
                    if term in each:
                        into[each[term][0]] += each[term][1] * rarity
        return np.concatenate(scores)

    def _match(self, at: int, score: float, wanted: set[str], text: str, by_meaning: bool) -> Match:
        corpus, slot = self._place(at)
        card = corpus.cards[slot]
        shared, example, folded = wanted & terms(f"{card.name} {card.description}"), "", fold(text)
        for cue in card.cues[-MAX_CUES:]:
            its = terms(cue)
            shared |= wanted & its
            same = len(wanted & its) >= max(2, SAME_AS_EXAMPLE * len(wanted | its))
            example = example or (cue if same or (cue and fold(cue) == folded) else "")
        return Match(self._named(card), max(score, 1) if example else score, frozenset(shared), by_meaning, example)

    def _named(self, card: Card) -> Card:
        return replace(card, slug=self._slugs[card.id]) if card.id in self._slugs else card


def _highest(scores: "Numbers", limit: int) -> list[int]:
    return list((scores.argpartition(-limit)[-limit:] if len(scores) > limit else scores.argsort()).tolist())
