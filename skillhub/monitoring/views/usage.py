from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from datetime import date, timedelta
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from skillhub.accounts.access import UserRequest
from skillhub.accounts.administrators import administrators_only
from skillhub.accounts.models import User
from skillhub.activity import export
from skillhub.core import charts, downloads
from skillhub.core.forms import errors_shown_in
from skillhub.metering import limits, reports
from skillhub.metering.models import Period, Purpose, Use
from skillhub.monitoring.forms import LimitForm

PAGE_SIZE = 50


@require_safe
def own(request: UserRequest) -> HttpResponseBase:
    return _page(request, "own", request.user)


@administrators_only
def everyone(request: UserRequest) -> HttpResponseBase:
    return _page_with_limit(request, "everyone", None)


@administrators_only
def person(request: UserRequest, person_id: int) -> HttpResponseBase:
    return _page_with_limit(request, "person", get_object_or_404(User, pk=person_id))


def _page_with_limit(request: UserRequest, template: str, whose: User | None) -> HttpResponseBase:
    form = LimitForm(request.POST or None, whose)
    if form.is_valid():
        with errors_shown_in(form):
            form.save(actor=request.user)
            messages.success(request, _("Saved."))
            return redirect(request.get_full_path())
    return _page(request, template, whose, form=form)


def _page(request: UserRequest, template: str, whose: User | None, **context: Any) -> HttpResponseBase:
    first, after = limits.span_of(Period.MONTH, _month_asked_for(request))
    uses = reports.between(first, after - timedelta(days=1), whose)
    if "csv" in request.GET:
        return downloads.streamed(_as_csv(uses), f"token-use-{first:%Y-%m}.csv", downloads.CSV)
    days = list(reports.by(uses, "day").order_by("-day"))
    context |= {
        "person": whose,
        "month": first,
        "earlier": first - timedelta(days=1),
        "later": after if after <= timezone.now().date() else None,
        "last_day": after - timedelta(days=1),
        "total": reports.total(uses),
        "plot": _plot(first, after, {each["day"]: each["tokens"] for each in days}),
        "models": reports.by(uses, "model"),
        "purposes": [each | {"name": Purpose(each["purpose"]).label} for each in reports.by(uses, "purpose")],
    }
    if whose:
        context |= {"standing": limits.standing_of(whose), "days": reports.by(uses, "day", "model").order_by("-day")}
    else:
        page = Paginator(reports.by(uses, "user", "user__email"), PAGE_SIZE).get_page(request.GET.get("page"))
        standings = limits.standings([each["user"] for each in page])
        people = [each | {"standing": standings.get(each["user"])} for each in page]
        context |= {"page": page, "people": people, "days": days}
    return render(request, f"monitoring/{template}.html", context)


def _month_asked_for(request: UserRequest) -> date:
    today = timezone.now().date()
    with suppress(ValueError):
        return min(max(date.fromisoformat(f"{request.GET.get('month')}-01"), date(2000, 1, 1)), today)
    return today


def _plot(first: date, after: date, tokens: dict[date, int]) -> charts.Plot:
    days = [first + timedelta(days=each) for each in range((after - first).days)]
    titles = [
        f"{date_format(day, 'MONTH_DAY_FORMAT')}: {number_format(tokens.get(day, 0), force_grouping=True)}"
        for day in days
    ]
    return charts.bars(titles, [[tokens.get(day)] for day in days])


def _as_csv(uses: QuerySet[Use]) -> Iterator[bytes]:
    yield export.heading_of(field.name for field in fields(reports.UseLine))
    after: int | None = 0
    while after is not None:
        lines, after = reports.lines(uses, after, 2000)
        yield export.as_csv([*map(export.cell, vars(line).values())] for line in lines)
