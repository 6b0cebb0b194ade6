"""A routing, as rows for a page."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.engine.router import Routing
from skillhub.library import access
from skillhub.library.subscriptions import as_used

SHOWN, MAX_TRIED = 6, 10_000


@dataclass(frozen=True)
class Row:
    id: int
    name: str
    score: float | None
    is_active: bool
    remark: str


def rows(
    user: User,
    scores: Iterable[tuple[int, float]],
    active: Mapping[int, str],
    offered: Collection[int],
    draft: Mapping[int, str] = {},
) -> list[Row]:
    """`active` gives each one's remark. A skill that the user can no longer see is left out; `draft` never is."""
    by_id = dict(scores)
    ids = list(dict.fromkeys([*active, *offered, *(pk for pk in by_id if by_id[pk] > 0)]))[: max(SHOWN, len(active))]
    skills = as_used(access.visible_skills(user).filter(pk__in=ids), user)
    names = {each.pk: each.translation(user.language).get("name") or each.name for each in skills} | dict(draft)
    remarks = dict.fromkeys(offered, _("A runner-up: the model may load it.")) | dict(active)
    return [
        Row(pk, names[pk], by_id.get(pk), pk in active, remarks.get(pk, _("Not close enough.")))
        for pk in dict.fromkeys([*ids, *draft])
        if pk in names
    ]


def rows_of(user: User, routing: Routing, draft: Mapping[int, str] = {}) -> list[Row]:
    return rows(user, routing.scores.items(), routing.active, routing.runners_up, draft)
