"""Skills' vectors in the database, so that each version is embedded once for all processes and users."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet

from skillhub.core.queue import enqueue_on_commit
from skillhub.engine.index import Part
from skillhub.library import embedding
from skillhub.library.models import Skill, Subscription, Vector
from skillhub.library.shelves import Shelves, cards_of

if TYPE_CHECKING:
    from skillhub.engine.corpus import Numbers
    from skillhub.engine.embedder import Embedder

AT_ONCE = 40  # A message waits for this many to be embedded, about a third of a second. More go to a worker.
LOOK_SECONDS, REQUEST_SECONDS = 2, 60
_BATCH = 500


def load(held: Shelves, part: Part, embedder: "Embedder") -> None:
    """Gives its cards their vectors. Those that are left to a worker are matched by words in the meantime."""
    slots = part.corpus.awaiting(part.slots)
    if not slots or (len(slots) > AT_ONCE and time.monotonic() < held.next_look):
        return
    awaited = {held.versions[slot]: slot for slot in slots}
    ids, rows = list(awaited), Vector.objects.filter(model=embedding.model().key)
    for at in range(0, len(ids), _BATCH):
        for version, data in rows.filter(version__in=ids[at : at + _BATCH]).values_list("version", "data"):
            part.corpus.set_vector(awaited.pop(version), _unpacked(data))
    if len(awaited) <= AT_ONCE:
        made = {version: _packed(embedder.of_card(part.corpus.cards[slot])) for version, slot in awaited.items()}
        _store(made)
        for version, slot in awaited.items():
            part.corpus.set_vector(slot, _unpacked(made[version]))  # Rounded, as other processes will read it.
        return
    held.next_look = time.monotonic() + LOOK_SECONDS
    if time.monotonic() >= held.next_request:
        held.next_request = time.monotonic() + REQUEST_SECONDS
        enqueue_on_commit("embed_skills", 0)


def embed_backlog() -> None:
    """After a large import, or a change of model. An instance with few skills loads no model before it must."""
    model = embedding.model()
    state = model.status().state
    if state != "off" and _lacking(model.key if state == "ready" else "")[AT_ONCE:].exists():
        enqueue_on_commit("embed_skills", 0)


def without_vectors() -> list[int]:
    """Of the versions that anyone can run."""
    key = embedding.model().key
    made = Vector.objects.filter(model=key, version=OuterRef("version"))
    held = Subscription.objects.filter(~Exists(made)).values_list("version", flat=True).distinct()
    return list(dict.fromkeys([*_lacking(key), *held]))


def embed(version_ids: Sequence[int], embedder: "Embedder") -> None:
    _store({version: _packed(embedder.of_card(card) if card else None) for version, card in cards_of(version_ids)})


def _lacking(key: str) -> QuerySet[Skill, int]:
    made = Vector.objects.filter(model=key, version=OuterRef("current"))
    skills = Skill.objects.filter(~Exists(made), deleted_at=None, current__isnull=False)
    return skills.order_by().values_list("current", flat=True)


def _store(made: dict[int, bytes]) -> None:
    if not made:
        return
    key = embedding.model().key
    try:
        with transaction.atomic():
            Vector.objects.filter(version__in=list(made)).exclude(model=key).delete()
            rows = [Vector(version_id=version, model=key, data=data) for version, data in sorted(made.items())]
            Vector.objects.bulk_create(rows, ignore_conflicts=True)
    except IntegrityError:  # One was deleted meanwhile. The others are made again when they are next missed.
        return


def _packed(vector: "Numbers | None") -> bytes:
    return b"" if vector is None else vector.astype("<f2").tobytes()


def _unpacked(data: bytes | memoryview) -> "Numbers | None":
    import numpy as np

    return np.frombuffer(data, "<f2").astype(np.float32) if data else None
