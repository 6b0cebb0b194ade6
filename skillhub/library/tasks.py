from django.core.cache import cache

from skillhub.core.database import release_connection
from skillhub.core.queue import celery, stopping
from skillhub.library import embedding, vectors

_LEASE, _LEASE_SECONDS, _BATCH = "embedding-skills", 60, 50


@celery.task(name="embed_skills")
def embed_skills(_: int = 0) -> None:
    """Embeds every skill that has no vector. A second worker would only repeat it, so one holds a lease."""
    if not cache.add(_LEASE, True, _LEASE_SECONDS):
        return
    try:
        model = embedding.model()
        model.fetch()
        while model.wait(1) and not stopping.is_set():
            cache.touch(_LEASE, _LEASE_SECONDS)
        if stopping.is_set() or not (embedder := model.embedder()):
            return
        ids = vectors.without_vectors()
        for at in range(0, len(ids), _BATCH):
            if stopping.is_set():
                return
            vectors.embed(ids[at : at + _BATCH], embedder)
            cache.touch(_LEASE, _LEASE_SECONDS)
    finally:
        cache.delete(_LEASE)
        release_connection()
