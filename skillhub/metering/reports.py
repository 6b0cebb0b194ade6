"""Token use, added up."""

from dataclasses import dataclass
from datetime import date
from typing import Any, cast

from django.db.models import F, QuerySet, Sum

from skillhub.accounts.models import User
from skillhub.metering.models import Use

_SUMS = {f"all_{column}": Sum(column, default=0) for column in ("calls", "input", "output", "estimated")}
_TOKENS = Sum(F("input") + F("output"), default=0)


@dataclass(frozen=True)
class UseLine:
    day: date
    person: str
    model: str
    purpose: str
    calls: int
    input: int
    output: int
    estimated: int


def between(first: date, last: date, user: User | None = None) -> QuerySet[Use]:
    uses = Use.objects.filter(day__range=(first, last))
    return uses.filter(user=user) if user else uses


def total(uses: QuerySet[Use]) -> dict[str, int]:
    return uses.aggregate(**_SUMS, tokens=_TOKENS)


def by(uses: QuerySet[Use], *columns: str) -> QuerySet[Use, dict[str, Any]]:
    """The heaviest first."""
    rows = uses.values(*columns).annotate(**_SUMS, tokens=_TOKENS).order_by("-tokens", *columns)
    return cast("QuerySet[Use, dict[str, Any]]", rows)


def lines(uses: QuerySet[Use], after: int, count: int) -> tuple[list[UseLine], int | None]:
    """In the order of their first call, and where the next page starts, if there is one."""
    columns = ("pk", "day", "user__email", "model", "purpose", "calls", "input", "output", "estimated")
    rows = list(uses.filter(pk__gt=after).order_by("pk").values_list(*columns)[: count + 1])
    return [UseLine(*row[1:]) for row in rows[:count]], rows[count - 1][0] if len(rows) > count else None
