"""Carries a run out. Each result is a row, so whoever comes after a crash goes on from there."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.core.database import release_connection
from skillhub.core.errors import text_of
from skillhub.core.lease import Hold, LeaseLost
from skillhub.core.queue import celery, enqueue_on_commit, stopping
from skillhub.core.text import storable
from skillhub.evals import planning, signals, staging
from skillhub.evals.attempts import Outages, attempt
from skillhub.evals.models import GONE, Item, Result, Run, Side, State, Verdict
from skillhub.library.models import Skill
from skillhub.metering.meter import LimitReached
from skillhub.providers import ProviderError
from skillhub.skillformat.cases.shapes import case_from

log = logging.getLogger(__name__)
RENEW_SECONDS = 0.4
# Of one worker: for proposals, and for users' own runs. A mirror's hundred proposals must not hold a person up.
_places = {True: threading.Semaphore(2), False: threading.Semaphore(4)}


class Lease(Hold):
    def __init__(self, run_id: uuid.UUID) -> None:
        super().__init__(Run.objects.filter(pk=run_id, state=State.RUNNING))
        self._renewed = time.monotonic()
        queued = Run.objects.filter(pk=run_id, state=State.QUEUED)
        self.is_held = bool(queued.update(state=State.RUNNING, worker=self._me, touched_at=timezone.now()))

    @contextmanager
    def writing(self, **columns: Any) -> Iterator[None]:
        with transaction.atomic():
            self.renew(**columns)
            self._renewed = time.monotonic()
            yield

    def beat(self) -> None:
        if time.monotonic() - self._renewed > RENEW_SECONDS:
            with self.writing():
                pass
        release_connection()

    def leave(self, state: State, problem: str = "") -> None:
        self._mine.update(state=state, problem=storable(problem), worker=None, touched_at=timezone.now())


@celery.task(name="run_tests")
def run_tests(run_id: str) -> None:
    if not (run := Run.objects.filter(pk=run_id, state=State.QUEUED).first()):
        return
    of_proposal = bool(run.proposed_id)
    if not _places[of_proposal].acquire(blocking=False):  # It stays queued, and is sent again.
        return
    try:
        _carry_out(Lease(run.pk), run.pk)
    finally:
        _places[of_proposal].release()
    waiting = Run.objects.filter(state=State.QUEUED, proposed__isnull=not of_proposal)
    if not stopping.is_set() and (following := waiting.last()):
        enqueue_on_commit("run_tests", str(following.pk))


def _carry_out(lease: Lease, run_id: uuid.UUID) -> None:
    run = Run.objects.select_related("owner", "skill", "draft").filter(pk=run_id).first()
    if not (lease.is_held and run):
        return
    try:
        with speaking_to(run.owner) if run.owner else nullcontext():
            _try_all(lease, run)
    except LeaseLost:
        lease.leave(State.QUEUED)
    except LimitReached as error:
        theirs = _("The proposal's author is at their token limit. Run the tests again once it has reset.")
        lease.leave(State.FAILED, theirs if run.proposed_id else str(error))
    except ProviderError as error:
        lease.leave(State.FAILED, str(error))
    except ValidationError as error:
        lease.leave(State.FAILED, text_of(error))
    except Exception:
        if Run.objects.filter(pk=run.pk).exists():  # Otherwise its skill was deleted under it.
            log.exception("Test run %s failed", run.pk)
        lease.leave(State.FAILED, _("Skillhub itself failed while testing. The server's log says where."))


def _try_all(lease: Lease, run: Run) -> None:
    team = staging.ready_router(run, lease.beat)
    stages = staging.stages_of(run, team, lease.beat)
    if run.total is None:
        items, columns = planning.plan(run, list(stages.values()), team, lease.beat)
        with lease.writing(**columns):
            Item.objects.bulk_create(items, 200)
        run.refresh_from_db(fields=list(columns))
    done, outages = set(Result.objects.filter(item__run=run).values_list("item", "side", "repeat")), Outages()
    for item in list(run.items.all()):
        case = case_from(item.case)
        for side, stage in stages.items():
            for repeat in range(1, planning.times_for(case, stage, run) + 1):
                if (item.pk, side.pk, repeat) in done:
                    continue
                outcome = attempt(case, stage)
                shown = {"findings": list(map(asdict, outcome.findings)), "transcript": outcome.transcript}
                with lease.writing():
                    Result.objects.create(item=item, side=side, repeat=repeat, verdict=outcome.verdict, **shown)
                outages.note(stage, outcome)
    _finish(lease, run, _has_passed(run, next(iter(stages))))


@transaction.atomic
def _finish(lease: Lease, run: Run, passed: bool) -> None:
    """With whatever passing publishes. The skill is locked before the run, as by those who decide on a proposal."""
    if run.proposed_id:
        Skill.objects.select_for_update(no_key=True).filter(pk=run.skill_id or 0).first()
    with lease.writing(state=State.DONE, worker=None, passed=passed):
        if passed and run.proposed_id:
            signals.proposal_passed.send(Run, run=run)


def _has_passed(run: Run, tested: Side) -> bool:
    verdicts = set(tested.results.exclude(item__change__in=GONE).values_list("verdict", flat=True))
    return verdicts == {Verdict.PASSED} and not run.broken and not any(each["is_lost"] for each in run.taken)
