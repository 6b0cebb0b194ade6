"""Token use, limits, and the server's status."""

from datetime import date, datetime
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema

from skillhub.accounts.administrators import require_administrator
from skillhub.accounts.models import User
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact
from skillhub.core.text import storable
from skillhub.metering import limits, reports
from skillhub.metering.models import Limit, Period
from skillhub.monitoring import readings, status

router = Router(tags=["Monitoring"])


class UseQuery(Schema):
    since: date | None = Field(None, description="A day in UTC. By default, the first of `until`'s month.")
    until: date | None = Field(None, description="By default, today.")
    after: Annotated[int, Field(ge=0, lt=2**63, description="From the page before.")] = 0
    limit: Annotated[int, Field(ge=1, le=5000)] = 1000


class UsePage(Schema):
    items: list[reports.UseLine]
    after: int | None = Field(description="Pass it to get the next page. Null on the last.")
    standing: limits.Standing | None = Field(description="For one person who has a limit.")


class LimitIn(Exact):
    email: str | None = Field(None, description="Whose. Leave it out for the default.")
    tokens: Annotated[int, Field(strict=True)] | None = Field(description="Null for no limit.")
    period: Period = Period.MONTH


class ProcessOut(Schema):
    id: str
    role: str
    host: str
    pid: int
    version: str
    started_at: datetime
    seen_at: datetime
    memory: int
    sockets: int
    disk_free: int
    embedding: str


class StatusOut(Schema):
    version: str
    mode: str
    problems: list[status.Problem]
    database: readings.Database
    queue: readings.Queue
    work: readings.Work
    live: list[ProcessOut]
    silent: list[ProcessOut]
    failures: list[status.Failures]
    models: list[str]
    embedding_model: str
    embedding: str


def _person(email: str) -> User:
    return get_object_or_404(User, email=storable(email).strip().lower())


def _page(query: UseQuery, whose: User | None) -> dict[str, Any]:
    until = query.until or timezone.now().date()
    if (since := query.since or until.replace(day=1)) > until:
        raise ValidationError(_("`since` is later than `until`."))
    items, after = reports.lines(reports.between(since, until, whose), query.after, query.limit)
    return {"items": items, "after": after, "standing": whose and limits.standing_of(whose)}


@router.get("usage", response=UsePage)
def own_use(request: ApiRequest, query: Query[UseQuery]) -> Any:
    """A line for each day, model and purpose. `estimated` is the part of the tokens that no provider counted."""
    return _page(query, request.auth)


@router.get("admin/usage", response=UsePage)
def all_use(request: ApiRequest, query: Query[UseQuery], email: str = "") -> Any:
    """Everyone's, or one person's."""
    require_administrator(request.auth)
    return _page(query, _person(email) if email else None)


@router.get("admin/usage/limits", response=list[LimitIn])
def list_limits(request: ApiRequest) -> Any:
    require_administrator(request.auth)
    rows = Limit.objects.order_by("pk").values_list("user__email", "tokens", "period")
    return [{"email": email, "tokens": tokens, "period": period} for email, tokens, period in rows]


@router.put("admin/usage/limits", response={204: None})
def set_limit(request: ApiRequest, body: LimitIn) -> None:
    require_administrator(request.auth)
    limits.set_limit(None if body.email is None else _person(body.email), body.tokens, body.period, actor=request.auth)


@router.delete("admin/usage/limits", response={204: None})
def follow_default(request: ApiRequest, email: str = "") -> None:
    """The default then applies to that person."""
    require_administrator(request.auth)
    limits.follow_default(_person(email), actor=request.auth)


@router.get("admin/status", response=StatusOut)
def read_status(request: ApiRequest) -> Any:
    require_administrator(request.auth)
    now = status.Status()
    return vars(now) | vars(now.processes) | {"models": [str(each) for each in now.models]}
