"""A user's days as a CSV file that can be imported again."""

import csv
import io
from collections.abc import Iterator

from skillhub.accounts.models import User
from skillhub.personal.health import summaries
from skillhub.personal.health.metrics import METRICS


def as_csv(user: User) -> Iterator[bytes]:
    """No cell can be a formula: an activity has only letters."""
    health = summaries.of(user)
    yield b"date,metric,value,unit,activity\r\n"
    for metric in health.held:
        writer = csv.writer(text := io.StringIO())
        for day in health.days(metric):
            parts = [(each[2], each[1]) for each in day.more[0]] if metric == "workout" else [(day.value, "")]
            # Four decimals, since 1.234 could be read as thousands.
            writer.writerows([day.date, metric, f"{value:.4f}", METRICS[metric].unit, name] for value, name in parts)
        yield text.getvalue().encode()
