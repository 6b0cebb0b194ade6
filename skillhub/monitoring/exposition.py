"""The metrics in Prometheus's format. Import it on first use."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from skillhub.core import metrics
from skillhub.monitoring import heartbeat, readings
from skillhub.monitoring.models import Role

Values = dict[tuple[str, ...], float]


def _family(
    name: str,
    about: str,
    values: Values,
    labels: tuple[str, ...] = (),
    kind: type[GaugeMetricFamily | CounterMetricFamily] = GaugeMetricFamily,
) -> Metric:
    family = kind(f"skillhub_{name}", about, labels=labels)
    for series, value in sorted(values.items()):
        family.add_metric(series, value)
    return family


def _histogram(histogram: metrics.Histogram, values: Values) -> Metric:
    family = HistogramMetricFamily(f"skillhub_{histogram.name}", histogram.help, labels=histogram.labels)
    for labels in sorted({series[:-1] for series in values}):
        counts = accumulate(values.get((*labels, str(bound)), 0) for bound in histogram.bounds)
        buckets = list(zip(map(floatToGoString, histogram.bounds), counts, strict=True))
        family.add_metric(labels, buckets, values.get((*labels, metrics.SUM), 0))
    return family


def _counted() -> Iterator[Metric]:
    by_name = defaultdict[str, Values](dict)
    for (name, *labels), value in heartbeat.totals().items():
        by_name[name][tuple(labels)] = value
    for counter in metrics.COUNTERS:
        values = by_name[counter.name] or ({} if counter.labels else {(): 0})
        yield _family(counter.name, counter.help, values, counter.labels, CounterMetricFamily)
    for histogram in metrics.HISTOGRAMS:
        yield _histogram(histogram, by_name[histogram.name])


def _work() -> Iterator[Metric]:
    work, queue = readings.work(), readings.queue()
    for name, counts in (("turns", work.turns), ("calls", work.calls)):
        values: Values = {(state,): count for state, count in counts.items()}
        yield _family(f"open_{name}", f"{name.title()} that have not ended.", values, ("state",))
    yield _family("queue_up", "Whether the queue answers.", {(): queue.answers})
    yield _family("queue_length", "Tasks that no worker has fetched.", {(): queue.length} if queue.answers else {})
    yield _family("queue_oldest_seconds", "The longest wait of an approved call.", {(): work.oldest_seconds})
    yield _family("database_bytes", "The size of the database.", {(): readings.database().size})


def _processes() -> Iterator[Metric]:
    live = readings.processes().live
    counts: Values = {(role,): sum(each.role == role for each in live) for role in Role.values}
    yield _family("processes", "Processes with a recent heartbeat.", counts, ("role",))
    labels, named = ("role", "host", "process"), {(each.role, each.host, each.pk): each for each in live}
    versions: Values = {(*series, each.version): 1 for series, each in named.items()}
    yield _family("process_info", "The version that each process runs.", versions, (*labels, "version"))
    for name, column, about in (
        ("memory_bytes", "memory", "Resident memory, without child processes."),
        ("sockets", "sockets", "Open WebSockets."),
        ("disk_free_bytes", "disk_free", "Room left where the data folder is."),
    ):
        yield _family(
            f"process_{name}", about, {series: getattr(each, column) for series, each in named.items()}, labels
        )
    seconds: Values = {series: each.cpu_seconds for series, each in named.items()}
    yield _family("process_cpu_seconds", "CPU time used.", seconds, labels, CounterMetricFamily)


class _Instance(Collector):
    def collect(self) -> list[Metric]:
        return [*_counted(), *_work(), *_processes()]


def text() -> bytes:
    heartbeat.catch_up()
    return generate_latest(_Instance())
