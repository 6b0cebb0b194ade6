from django.core.cache import cache

from skillhub.core.queue import celery, enqueue_on_commit, stopping
from skillhub.feeds.packing import pack_for
from skillhub.teams.models import Team

SECONDS_IN_A_REQUEST = 2  # The `skills` client gives an index ten.
SECONDS_A_ROUND = 3


class NotReady(Exception):
    """Part of a library is never served: a client would take the rest for deleted."""

    def __init__(self) -> None:
        super().__init__("The library is being prepared. Try again in a minute.")


def catch_up(team: Team) -> None:
    """Packs what was approved since the last request, or leaves that to a worker if it is much."""
    if cache.get(_busy(team.pk)) or not pack_for(team, SECONDS_IN_A_REQUEST):
        enqueue_on_commit("pack_library", team.pk)
        raise NotReady


@celery.task(name="pack_library")
def pack_library(team_id: int) -> None:
    """If this is lost, the next request that finds work to do sends another."""
    if not cache.add(_busy(team_id), False, 10 * SECONDS_A_ROUND):
        return
    try:
        for team in Team.objects.filter(pk=team_id):
            while not (stopping.is_set() or pack_for(team, SECONDS_A_ROUND)):
                cache.set(_busy(team_id), True, 10 * SECONDS_A_ROUND)
    finally:
        cache.delete(_busy(team_id))


def _busy(team_id: int) -> str:
    """Present while a worker packs this library, and true once that has proved a long job."""
    return f"feeds:packing:{team_id}"
