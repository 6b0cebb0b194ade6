"""What the status page and its API say: the readings, and what is wrong with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Max, Sum
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from skillhub.connectors.models import ChatModel
from skillhub.monitoring import heartbeat, readings
from skillhub.monitoring.causes import CAUSES
from skillhub.monitoring.models import Failure, Role

LOW_DISK_BYTES, SLOW_QUEUE_SECONDS = 2**30, 30


@dataclass(frozen=True)
class Problem:
    level: str
    what: str
    advice: str


@dataclass(frozen=True)
class Failures:
    cause: str
    what: str
    advice: str
    count: int
    last_at: datetime


class Status:
    def __init__(self) -> None:
        heartbeat.catch_up()
        self.version, self.mode = heartbeat.VERSION, "embedded" if settings.EMBEDDED_WORKER else "team"
        self.database, self.queue, self.work = readings.database(), readings.queue(), readings.work()
        self.processes, self.models = readings.processes(), list(ChatModel.objects.defer("key"))
        self.embedding_model = settings.EMBEDDING_MODEL
        self.embedding = _embedding_state({each.embedding for each in self.processes.live})
        self.failures = _recent_failures()
        self.problems = [*self._stoppages(), *self._warnings()]

    def _stoppages(self) -> Iterator[Problem]:
        if not self.queue.answers:
            advice = _("Start it, or correct REDIS_URL. Until then no tool runs, and answers do not stream.")
            yield Problem("error", _("Redis does not answer."), advice)
        if self.mode == "team" and not any(each.role == Role.WORKER for each in self.processes.live):
            advice = _("Start “skillhub worker” with the same settings. Until then no tool runs and no file is read.")
            yield Problem("error", _("No worker is running."), advice)
        if not self.models:
            yield Problem("error", _("No model is set up."), _("Add one under Models. Until then nobody can chat."))

    def _warnings(self) -> Iterator[Problem]:
        live = self.processes.live
        if self.work.oldest_seconds > SLOW_QUEUE_SECONDS:
            what = _("A tool call has waited %(seconds)d seconds to start.") % {"seconds": self.work.oldest_seconds}
            advice = _("It may be behind its user's earlier calls. If many wait, add a worker or restart one.")
            yield Problem("warning", what, advice)
        if count := len(self.processes.silent):
            what = ngettext("%(count)d process has gone silent.", "%(count)d processes have gone silent.", count)
            advice = _("Look in the log for a crash, and in the system's for a lack of memory. This clears in an hour.")
            yield Problem("warning", what % {"count": count}, advice)
        for host, free in {each.host: each.disk_free for each in live if each.disk_free < LOW_DISK_BYTES}.items():
            what = _("Only %(size)s of disk is free on %(host)s.") % {"size": filesizeformat(free), "host": host}
            advice = _("Make room where the data folder is. Model files that are not in use can go.")
            yield Problem("warning", what, advice)
        if self.embedding == "failed":
            advice = _("Skills are picked by their words alone. The Routing page, under Skills, says why.")
            yield Problem("warning", _("The embedding model cannot be used."), advice)
        if len({each.version for each in live}) > 1:
            yield Problem(
                "warning", _("The processes run different versions."), _("Upgrade and restart the older ones.")
            )


def _embedding_state(states: set[str]) -> str:
    """The most telling. A process that has not needed the model has not fetched it."""
    return next((state for state in ("failed", "downloading", "ready", "absent") if state in states), "off")


def _recent_failures() -> list[Failures]:
    recent = Failure.objects.filter(last_at__gt=timezone.now() - heartbeat.FAILURES_KEPT, cause__in=CAUSES)
    rows = recent.values_list("cause").annotate(times=Sum("count"), last=Max("last_at")).order_by("-last", "cause")
    return [Failures(cause, str(CAUSES[cause][0]), str(CAUSES[cause][1]), count, last) for cause, count, last in rows]
