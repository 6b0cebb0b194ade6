"""One check of one source, from the first request to the notification."""

import json
import tempfile
from pathlib import Path

from django.db import transaction

from skillhub.core.text import storable
from skillhub.library.models import Skill
from skillhub.mirrors import proposing, reports, scheduling
from skillhub.mirrors.models import Item, Mirror
from skillhub.mirrors.reconciling import Reconciler
from skillhub.mirrors.scheduling import Lease
from skillhub.mirrors.sources.base import Bookmark, Visit
from skillhub.mirrors.sources.places import Place
from skillhub.mirrors.sources.recognition import reading_of


def check(lease: Lease) -> None:
    """Raises SourceRefused or LeaseLost. What was proposed until then stays, and is not proposed again."""
    mirror = lease.mirror
    place = Place(mirror.address, mirror.token, mirror.ref, mirror.folder)
    stamps = dict(mirror.items.filter(state=Item.State.FOLLOWED).exclude(stamp="").values_list("path", "stamp"))
    with (
        tempfile.TemporaryDirectory(prefix="skillhub-mirror-", ignore_cleanup_errors=True) as scratch,
        reading_of(Visit(place, _bookmark(mirror), stamps, Path(scratch), lease), mirror.kind) as reading,
    ):
        if reading.sightings is not None:
            mirror.label, mirror.revision = storable(place.label(is_git=reading.kind == "git")), reading.revision[:300]
            mirror.origins = list(dict.fromkeys([*mirror.origins, mirror.label]))
            # No bookmark while it is half read: the source might go back to that very commit.
            facts = {"label": mirror.label, "origins": mirror.origins, "kind": reading.kind, "bookmark": ""}
            lease.renew(done=0, total=reading.total, **facts)
            Reconciler(lease, reading).run(reading.sightings)
    finish(lease, "", bookmark=json.dumps(reading.bookmark), revision=mirror.revision)


@transaction.atomic
def finish(lease: Lease, problem: str, **columns: str) -> None:
    lease.renew(problem=problem, **scheduling.ended(lease.mirror), **columns)
    reports.report(lease.mirror, problem)


def _bookmark(mirror: Mirror) -> Bookmark:
    """Empty, so that all is read again, if a name that was taken has become free."""
    taken = mirror.items.filter(state=Item.State.TAKEN).values("slug")
    rivals = Skill.objects.filter(team=mirror.team, slug__in=taken, current=None)
    return json.loads(mirror.bookmark) if mirror.bookmark and not any(map(proposing.is_vacant, rivals)) else {}
