"""How much each skill is used, day by day."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from django.db import connection, transaction
from django.utils import timezone

from skillhub.audit.models import SkillUse

DAYS = 30
Column = Literal["uses", "denials", "errors"]
_ADD = """INSERT INTO audit_skilluse (skill_id, day, uses, denials, errors) VALUES (%s, %s, %s, %s, %s)
ON CONFLICT (skill_id, day) DO UPDATE SET {0} = audit_skilluse.{0} + 1"""


def count(skill_ids: Iterable[int | None], column: Column) -> None:
    first = [int(column == each) for each in ("uses", "denials", "errors")]
    ids, today = [pk for pk in skill_ids if pk], timezone.now().date().isoformat()

    def add() -> None:
        with connection.cursor() as cursor:
            for pk in ids:
                cursor.execute(_ADD.format(column), [pk, today, *first])

    if connection.vendor == "sqlite":  # It has one writer anyway, and this saves a commit.
        add()
    elif ids:  # All chats that use a skill add to one row, and none may hold it while waiting.
        transaction.on_commit(add, robust=True)


@dataclass(frozen=True)
class Day:
    day: date
    uses: int = 0
    denials: int = 0
    errors: int = 0


def recent_days(skill_id: int) -> list[Day]:
    days = [timezone.now().date() - timedelta(days=back) for back in reversed(range(DAYS))]
    rows = SkillUse.objects.filter(skill_id=skill_id, day__gte=days[0]).values_list("day", "uses", "denials", "errors")
    counted = {row[0]: Day(*row) for row in rows}
    return [counted.get(day, Day(day)) for day in days]
