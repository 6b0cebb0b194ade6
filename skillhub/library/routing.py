"""What a message would activate. The chat, the editor, skills' tests and `skillhub route` all come through here."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from django.utils.translation import gettext

from skillhub.accounts.models import User
from skillhub.engine import router
from skillhub.engine.index import Card, Index, Match, Part
from skillhub.engine.router import LastTurn, Routing
from skillhub.library import embedding, vectors
from skillhub.library.models import Shelf, facts_of
from skillhub.library.shelves import CARD_FACTS, shelves
from skillhub.skillformat import SkillFile

if TYPE_CHECKING:
    from skillhub.engine.embedder import Embedder


def route_for(
    user: User,
    text: str,
    last: LastTurn | None = None,
    *,
    without: Collection[int] = (),
    with_cards: Sequence[Card] = (),
    by_words: bool = False,
) -> Routing:
    """What a message would activate among the user's enabled skills. Call it outside any transaction.

    `without` hides skills. `with_cards` adds others, such as a draft; each takes the place of a skill with its id.
    `by_words` spares the embedding model, for a caller that has chosen already and wants only runners-up.
    """
    index, embedder = (index_for(user), None) if by_words else ready_for(user)
    index = index.changed(without, with_cards)
    if with_cards and not by_words:
        embedder = _embed_private(index)
    return router.route(index, text, last or LastTurn(), embedder, gettext)


def route_among(cards: Sequence[Card] | Index, text: str, last: LastTurn | None = None) -> Routing:
    """The same, among these skills and no others. For many messages, make an `Index` of them once."""
    index = cards if isinstance(cards, Index) else Index(cards)
    return router.route(index, text, last or LastTurn(), _embed_private(index), gettext)


def search_for(
    user: User, text: str, limit: int, *, without: Collection[int] = (), with_cards: Sequence[Card] = ()
) -> list[Match]:
    """The skills that come near a text, the best first."""
    index, embedder = ready_for(user)
    index = index.changed(without, with_cards)
    found = index.search(text, limit, _embed_private(index) if with_cards else embedder)
    return [match for match in found if match.shared or match.score >= router.NEAR]


def index_for(user: User) -> Index:
    """Holds the enabled skills that may be picked without the user naming them."""
    return shelves().index_for(user)


def index_of(version_ids: list[int], between: Callable[[], None]) -> Index:
    """Of these versions, with all their vectors. That can take a while, so `between` is called as it goes."""
    held = shelves()
    part = held.part_of(version_ids)
    if version_ids and (embedder := embedding.model().embedder()):
        slots = part.corpus.awaiting(part.slots)
        for at in range(0, len(slots), vectors.AT_ONCE):
            vectors.load(held, Part.of(part.corpus, slots[at : at + vectors.AT_ONCE]), embedder)
            between()
    return Index((), [part] if version_ids else [])


def ready_for(user: User) -> tuple[Index, "Embedder | None"]:
    """The user's index, with as many of its vectors as can be had at once."""
    held = shelves()
    index = held.index_for(user)
    if embedder := _embed_private(index):
        vectors.load(held, index.parts[0], embedder)
    return index, embedder


def _embed_private(index: Index) -> "Embedder | None":
    """Drafts, and skills with a user's own examples, have no stored vector."""
    embedder = embedding.model().embedder() if len(index) else None
    for part in index.parts:
        if embedder and not part.is_shared:
            part.corpus.embed(part.corpus.awaiting(part.slots), embedder)
    return embedder


def card_of_file(file: SkillFile, card_id: int = 0) -> Card:
    """No saved skill has the id 0, or a negative one."""
    facts = facts_of(file)
    return Card(card_id, file.slug, *(facts[name] for name in CARD_FACTS))


def restamp(user_ids: Iterable[int]) -> None:
    """Call it in the transaction that changes what these users' indexes should hold."""
    rows = [Shelf(user_id=each) for each in sorted(set(user_ids))]  # In one order, so that no two deadlock.
    Shelf.objects.bulk_create(rows, update_conflicts=True, update_fields=["stamp"], unique_fields=["user"])


def still_to_embed(user: User) -> int:
    """How many of the user's skills are matched by words alone until a worker reaches them."""
    index, embedder = ready_for(user)
    return sum(len(part.corpus.awaiting(part.slots)) for part in index.parts) if embedder else 0
