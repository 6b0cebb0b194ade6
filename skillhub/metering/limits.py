"""How many tokens a user may use, and whether they have any left."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from skillhub.accounts.administrators import require_administrator
from skillhub.accounts.locale import speaking_to
from skillhub.accounts.models import Instance, User
from skillhub.audit.log import record
from skillhub.core import metrics
from skillhub.core.prepared import prepared
from skillhub.metering.models import Limit, Period, Use

MAX_TOKENS = 10**12


@dataclass(frozen=True)
class Standing:
    """Where a user who has a limit stands."""

    tokens: int
    period: str
    used: int
    resets_at: datetime

    @property
    def is_used_up(self) -> bool:
        return self.used >= self.tokens


def span_of(period: str, day: date) -> tuple[date, date]:
    """The first day of the period that holds this one, and the first of the next."""
    if period == Period.DAY:
        return day, day + timedelta(days=1)
    return day.replace(day=1), (day.replace(day=28) + timedelta(days=4)).replace(day=1)


@prepared
def _limits_for(*user_ids: int) -> QuerySet[Limit]:
    return Limit.objects.filter(Q(user__in=user_ids) | Q(user=None))


def standings(user_ids: Sequence[int]) -> dict[int, Standing]:
    """Of those who have a limit. It takes one query to learn that nobody has."""
    known, found = {each.user_id: each for each in _limits_for(*user_ids)}, dict[int, Standing]()
    applying = {pk: limit for pk in user_ids if (limit := known.get(pk) or known.get(None))}
    for period in Period.values:
        allowed = {pk: it.tokens for pk, it in applying.items() if it.period == period and it.tokens is not None}
        if allowed:
            first, after = span_of(period, timezone.now().date())
            uses = Use.objects.filter(user__in=allowed, day__gte=first).values_list("user")
            used, resets_at = (
                dict(uses.annotate(used=Sum(F("input") + F("output")))),
                datetime.combine(after, time(), UTC),
            )
            found |= {pk: Standing(tokens, period, used.get(pk, 0), resets_at) for pk, tokens in allowed.items()}
    return found


def standing_of(user: User) -> Standing | None:
    return standings([user.pk]).get(user.pk)


def objection(user: User) -> str:
    """Why no model may be asked for this user now, if so."""
    if not (standing := standing_of(user)) or not standing.is_used_up:
        return ""
    metrics.FAILURES.add("token_limit")
    with speaking_to(user):
        if not standing.tokens:
            return _("Your limit is 0 tokens, so you cannot use a model. An administrator can raise it.")
        if standing.period == Period.DAY:
            text = _(
                "You have used your %(tokens)s tokens for the day. The limit resets on %(day)s at %(time)s "
                "(%(zone)s). An administrator can raise it."
            )
        else:
            text = _(
                "You have used your %(tokens)s tokens for the month. The limit resets on %(day)s at %(time)s "
                "(%(zone)s). An administrator can raise it."
            )
        moment = timezone.localtime(standing.resets_at)
        return text % {
            "tokens": formats.number_format(standing.tokens, force_grouping=True),
            "day": formats.date_format(moment, "MONTH_DAY_FORMAT"),
            "time": f"{moment:%H:%M}",
            "zone": user.time_zone,
        }


def require_tokens(user: User) -> None:
    if refusal := objection(user):
        raise ValidationError(refusal)


@transaction.atomic
def set_limit(user: User | None, tokens: int | None, period: str, *, actor: User) -> None:
    """With no user, the default. With no tokens there is no limit, whatever the default."""
    _take_turns(actor)
    if tokens is not None and not 0 <= tokens <= MAX_TOKENS:
        raise ValidationError({"tokens": _("A limit is from 0 to 1,000,000,000,000 tokens.")})
    if not Limit.objects.filter(user=user, tokens=tokens, period=period).exists():
        Limit.objects.update_or_create(user=user, defaults={"tokens": tokens, "period": period})
        amount = "no limit" if tokens is None else f"{tokens:,} tokens a {period}"
        record(actor, "admin.token_limit_set", f"{user.email if user else 'Default'}: {amount}")


@transaction.atomic
def follow_default(user: User, *, actor: User) -> None:
    _take_turns(actor)
    if Limit.objects.filter(user=user).delete()[0]:
        record(actor, "admin.token_limit_set", f"{user.email}: the default")


def _take_turns(actor: User) -> None:
    require_administrator(actor)
    Instance.objects.select_for_update().get()
