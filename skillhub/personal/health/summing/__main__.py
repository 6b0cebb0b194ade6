import os
from itertools import groupby
from zoneinfo import ZoneInfo

from skillhub.files.child import Json, serve
from skillhub.personal.health.metrics import METRICS
from skillhub.personal.health.samples import pieces_in
from skillhub.personal.health.summing import merging
from skillhub.personal.health.summing.days import BY_RULE, Calendar


def add_up(job: Json, _: bytes) -> Json:
    calendar, metrics = Calendar(ZoneInfo(job["zone"])), {}
    with os.fdopen(job["pieces"], "rb") as file:
        for metric, pieces in groupby(pieces_in(file), lambda piece: piece.series.metric):
            days = BY_RULE[METRICS[metric].rule](merging.periods(pieces, job["complete"]), calendar)
            metrics[metric] = [
                [day, *(round(each, 3) if isinstance(each, float) else each for each in days[day])]
                for day in sorted(days)
            ]
    return {"metrics": metrics}


if __name__ == "__main__":
    serve(add_up)
