"""Skills' words and vectors, held once however many users have them. It brings NumPy: import it on first use."""

import threading
from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from skillhub.engine.cards import MAX_CUES, Card
from skillhub.engine.terms import fold, in_words, terms

if TYPE_CHECKING:
    from skillhub.engine.embedder import Embedder

Slots = NDArray[np.int32]
Numbers = NDArray[np.float32]
NAME_WEIGHT = 1.5
_BLOCK = 512  # Vectors are kept in blocks of this many, so that adding one copies none.
_AWAITED, _UNREADABLE, _HELD = range(3)


class Corpus:
    """It only grows. Each card has a slot, and a new version of a skill is a new card."""

    def __init__(self) -> None:
        self.cards: list[Card] = []
        self.slots_by_id: dict[int, list[int]] = {}
        self._postings: dict[str, tuple[array[int], array[float]]] = {}
        self._triggers: dict[str, list[tuple[str, int]]] = {}  # By the word, or else by the first two characters.
        self._states = array("B")
        self._blocks: dict[int, Numbers] = {}
        self._lock = threading.Lock()

    def add(self, card: Card) -> int:
        own = Counter(term for text in (card.description, *card.cues[-MAX_CUES:]) for term in terms(text))
        # A long description meets more words by chance, so each counts for a little less.
        each = min(1.0, (12 / max(1, len(own))) ** 0.15)
        weights = {term: each * min(NAME_WEIGHT, count**0.5) for term, count in own.items()}
        weights |= dict.fromkeys(terms(f"{card.name} {in_words(card.name)}"), NAME_WEIGHT)
        with self._lock:
            slot = len(self.cards)
            self.cards.append(card)
            self._states.append(_AWAITED)
            self.slots_by_id.setdefault(card.id, []).append(slot)
            for term, weight in weights.items():
                if not (posting := self._postings.get(term)):
                    posting = self._postings[term] = array("i"), array("f")
                posting[0].append(slot)
                posting[1].append(weight)
            for trigger in (fold(each) for each in card.triggers if each.strip()):
                key = f"word:{trigger}" if trigger.isascii() and trigger.isalnum() else trigger[:2]
                self._triggers.setdefault(key, []).append((trigger, slot))
        return slot

    def set_vector(self, slot: int, vector: Numbers | None) -> None:
        with self._lock:
            if vector is not None:
                block, row = divmod(slot, _BLOCK)
                if block not in self._blocks:
                    self._blocks[block] = np.zeros((_BLOCK, len(vector)), np.float32)
                self._blocks[block][row] = vector
            self._states[slot] = _UNREADABLE if vector is None else _HELD

    def embed(self, slots: Iterable[int], embedder: "Embedder") -> None:
        for slot in slots:
            self.set_vector(slot, embedder.of_card(self.cards[slot]))

    def awaiting(self, slots: Slots) -> list[int]:
        """Those that the model has yet to see."""
        return list(slots[self._states_of(slots) == _AWAITED].tolist())

    def holders(self, wanted: Iterable[str], slots: Slots) -> dict[str, tuple[Slots, Numbers]]:
        """For each term, where among `slots` its cards stand, and its weight in each."""
        found = {}
        with self._lock:
            places = np.full(len(self.cards), -1, np.int32)
            places[slots] = np.arange(len(slots))
            for term in self._postings.keys() & wanted:
                at, weights = places[np.array(self._postings[term][0])], np.array(self._postings[term][1])
                found[term] = at[at >= 0], weights[at >= 0]
        return found

    def cosines(self, vector: Numbers, slots: Slots) -> Numbers:
        """NaN for a card with no vector. `slots` must be in order."""
        found = np.zeros(len(slots), np.float32)
        for number, block in list(self._blocks.items()):
            start, end = np.searchsorted(slots, (number * _BLOCK, (number + 1) * _BLOCK))
            rows = slots[start:end] - number * _BLOCK
            # Not `@`: BLAS would wake a thread for each core, and leave them spinning.
            if len(rows) > _BLOCK // 4:
                found[start:end] = np.einsum("ad,d->a", block, vector)[rows]
            elif len(rows):
                found[start:end] = np.einsum("ad,d->a", block[rows], vector)
        found[self._states_of(slots) != _HELD] = np.nan
        return found

    def vector(self, slot: int) -> Numbers:
        row: Numbers = self._blocks[slot // _BLOCK][slot % _BLOCK]
        return row

    def triggered(self, text: str, words: Collection[str]) -> list[tuple[str, int]]:
        """One ASCII word matches as a whole word; any other trigger matches anywhere."""
        if not self._triggers:
            return []
        keys = {*(f"word:{word}" for word in words), *text, *(text[at : at + 2] for at in range(len(text)))}
        return [each for key in sorted(keys) for each in self._triggers.get(key, ()) if each[0] in text]

    def _states_of(self, slots: Slots) -> NDArray[np.uint8]:
        with self._lock:
            return np.array(self._states)[slots]
