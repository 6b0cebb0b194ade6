"""Compares what a source holds now with what the last check saw, one skill at a time."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.core.errors import text_of
from skillhub.core.text import storable
from skillhub.library.files import manifest_of
from skillhub.mirrors import proposing
from skillhub.mirrors.models import Item
from skillhub.mirrors.scheduling import Lease
from skillhub.mirrors.sources.base import Reading, Sighting
from skillhub.skillformat import Failure, Found, SourceRefused
from skillhub.skillformat.discovery.limits import Tally
from skillhub.skillformat.problems import quoted
from skillhub.teams import actions as teams
from skillhub.transfer.applying import TRANSACTION_SECONDS

MAX_MINUTES = 20
State = Item.State


class Reconciler:
    def __init__(self, lease: Lease, reading: Reading) -> None:
        self._lease, self._mirror, self._reading = lease, lease.mirror, reading
        self._unseen = {item.pk: item for item in lease.mirror.items.order_by("pk")}
        self._by_slug = {item.slug: item for item in self._unseen.values() if item.slug}
        self._by_path: dict[str, list[Item]] = defaultdict(list)
        for item in self._unseen.values():
            self._by_path[item.path].append(item)
        self._seconds: list[tuple[str, str, str]] = []  # Path, name and digest of each that repeats a name.
        self._tally, self._written = Tally(), 0.0

    def run(self, sightings: Iterable[Sighting]) -> None:
        started = shown = time.monotonic()
        for done, sighting in enumerate(sightings, 1):
            self._take(storable(sighting.path), sighting)
            if (now := time.monotonic()) - shown > 0.5:
                shown = now
                self._lease.renew(done=done)
            if now - started > MAX_MINUTES * 60:
                raise SourceRefused(
                    _("The check took over %(limit)s minutes. The next one goes on from here.") % {"limit": MAX_MINUTES}
                )
        for path, slug, digest in self._seconds:
            if digest != (first := self._by_slug[slug]).digest:  # A mere copy, kept for another agent, is no fault.
                problem = _("%(path)s in this source has the same name. Rename one, or follow one folder.") % {
                    "path": quoted(first.path)
                }
                self._put(self._nameless(path), State.TAKEN, problem)
        for item in list(self._unseen.values()):
            if item.skill_id:
                self._put(item, State.GONE, "")
            else:
                with self._writing():
                    item.delete()

    def _take(self, path: str, sighting: Sighting) -> None:
        followed = next((item for item in self._here(path) if item.slug and item.state != State.GONE), None)
        if isinstance(sighting.what, Found):
            self._take_skill(path, sighting.what, sighting.stamp)
        elif isinstance(sighting.what, Failure):
            self._put(followed or self._nameless(path), State.BROKEN, str(sighting.what.problem))
        elif followed:
            del self._unseen[followed.pk]

    def _take_skill(self, path: str, found: Found, stamp: str) -> None:
        digest = hashlib.sha256(ascii([found.skill.text, manifest_of(found.files)]).encode()).hexdigest()
        item = self._by_slug.setdefault(found.slug, Item(mirror=self._mirror, slug=found.slug, path=path))
        stays = item.path != path and item.path in self._reading.paths and item.state != State.GONE
        if item.pk and (item.pk not in self._unseen or stays):
            self._seconds.append((path, found.slug, digest))
            return
        self._unseen.pop(item.pk, None)
        if (item.state, item.path, item.digest, item.stamp) == (State.FOLLOWED, path, digest, stamp):
            return
        self._tally.add(len(found.skill.text) + sum(map(len, found.files.values())))
        item.path, item.stamp = path, stamp
        with self._writing():
            try:
                is_new = (item.digest != digest or not item.skill_id) and self._offer(item, found)
            except proposing.NameTaken as refusal:
                item.skill, item.proposal, item.digest = None, None, digest
                _mark(item, State.TAKEN, str(refusal))
            except ValidationError as error:
                _mark(item, State.BROKEN, text_of(error))
            else:
                item.state, item.problem, item.digest, item.is_news = State.FOLLOWED, "", digest, is_new
            item.save()

    def _offer(self, item: Item, found: Found) -> bool:
        assert self._mirror.keeper, "A mirror without one is paused."
        return proposing.offer(self._mirror, item, found, self._reading.revision, self._mirror.keeper)

    def _here(self, path: str) -> list[Item]:
        return [item for item in self._by_path[path] if item.pk in self._unseen]

    def _nameless(self, path: str) -> Item:
        return next((item for item in self._here(path) if not item.slug), Item(mirror=self._mirror, path=path))

    def _put(self, item: Item, state: State, problem: str) -> None:
        self._unseen.pop(item.pk, None)
        if (item.state, item.problem) != (state, storable(problem)):
            _mark(item, state, problem)
            with self._writing():
                item.save()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        started = time.monotonic()
        with transaction.atomic():
            teams.lock(self._mirror.team)  # So two sources cannot both claim a name, nor the keeper leave meanwhile.
            self._lease.renew()
            yield
        self._written += time.monotonic() - started
        if self._written > TRANSACTION_SECONDS:
            self._written = 0
            time.sleep(TRANSACTION_SECONDS / 2)  # SQLite's waiting writers only poll, so they need a gap to find.


def _mark(item: Item, state: State, problem: str) -> None:
    item.is_news = item.is_news or item.state != state
    item.state, item.problem = state, storable(problem)
