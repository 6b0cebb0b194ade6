from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from skillhub.accounts.access import UserRequest
from skillhub.connectors.calendars.events import Event, local_day
from skillhub.core import downloads
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.personal.events import actions, agenda
from skillhub.personal.events.calendar import OwnCalendar
from skillhub.personal.events.forms import Day, EventForm, ImportForm
from skillhub.personal.events.ics.text import as_file
from skillhub.personal.events.models import DeletedEvent
from skillhub.personal.events.rules import DAY

shows_and_saves = require_http_methods(["GET", "POST"])


def with_calendar(view: Callable[[UserRequest, OwnCalendar], HttpResponse]) -> Callable[[UserRequest], HttpResponse]:
    """A CalDAV server that does not answer gets a page that says so."""

    @wraps(view)
    def opened(request: UserRequest) -> HttpResponse:
        try:
            with actions.as_invalid():
                return view(request, OwnCalendar(request.user))
        except ValidationError as error:
            return render(request, "events/problem.html", {"problems": error.messages, "typed": request.POST})

    return opened


@require_GET
@with_calendar
def week(request: UserRequest, calendar: OwnCalendar) -> HttpResponse:
    query, day = request.GET.get("q", "").strip()[:200], _day_asked(request, calendar)
    monday = day - day.weekday() * DAY
    page: dict[str, Any] = {"calendar": calendar, "query": query, "day": day, "today": _today(calendar)}
    if query:
        page["rows"], page["has_more"] = agenda.found(calendar, query, timezone.now())
    else:
        page["days"], page["has_more"] = agenda.week(calendar, monday)
        page |= {"monday": monday, "sunday": monday + 6 * DAY, "earlier": day - 7 * DAY, "later": day + 7 * DAY}
        page["is_empty"] = not any(page["days"].values())
    return render(request, "events/week.html", page)


@shows_and_saves
@with_calendar
def new(request: UserRequest, calendar: OwnCalendar) -> HttpResponse:
    form = EventForm(request.POST or None, calendar.zone, day=_day_asked(request, calendar))
    if form.is_valid():
        with errors_shown_in(form):
            actions.add(calendar, form)
            messages.success(request, _("Added “%(title)s”.") % {"title": form.cleaned_data["title"][:80]})
            return _to_week(local_day(form.span.start, calendar.zone))
    return render(request, "events/event.html", {"form": form, "day": _day_asked(request, calendar)})


@shows_and_saves
@with_calendar
def edit(request: UserRequest, calendar: OwnCalendar) -> HttpResponse:
    event = _event(request, calendar)
    form = EventForm(request.POST or None, calendar.zone, event=event)
    if form.is_valid():
        with errors_shown_in(form):
            actions.change(calendar, event, form)
            messages.success(request, _("Saved “%(title)s”.") % {"title": form.cleaned_data["title"][:80]})
            return _to_week(
                _day_asked(request, calendar) if event.first_day else local_day(form.span.start, calendar.zone)
            )
    return render(request, "events/event.html", {"form": form, "event": event, "day": _day_asked(request, calendar)})


@require_POST
@with_calendar
def delete(request: UserRequest, calendar: OwnCalendar) -> HttpResponse:
    event, day = _event(request, calendar), _day_asked(request, calendar)
    deleted = actions.delete(calendar, event, actor=request.user)
    text = _("Deleted every “%(title)s”.") if event.first_day else _("Deleted “%(title)s”.")
    offer_undo(request, text % {"title": event.title[:80]}, f"{reverse('events:undo', args=[deleted.pk])}?day={day}")
    return _to_week(day)


@require_POST
def undo(request: UserRequest, deleted_event_id: int) -> HttpResponse:
    deleted = get_object_or_404(DeletedEvent, user=request.user, pk=deleted_event_id)
    with refusal_shown(request):
        actions.restore(deleted)
    return _to_week(_day_asked(request, OwnCalendar(request.user)))


@shows_and_saves
def upload(request: UserRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with errors_shown_in(form):
            result = actions.import_file(form.cleaned_data["file"], actor=request.user)
            counts = _("New: %(added)d. Updated: %(updated)d. Already there: %(unchanged)d.") % vars(result)
            if result.problem:
                stopped = _("The import stopped at %(problem)s Import the file again to go on.") % vars(result)
                raise ValidationError([stopped, counts])
            messages.success(request, counts)
            return redirect("events:week")
    return render(request, "events/import.html", {"form": form, "calendar": OwnCalendar(request.user)})


@require_GET
@with_calendar
def export(request: UserRequest, calendar: OwnCalendar) -> HttpResponse:
    return downloads.whole(as_file(calendar.store.texts()), "calendar.ics", "text/calendar; charset=utf-8")


def _today(calendar: OwnCalendar) -> date:
    return local_day(timezone.now(), calendar.zone)


def _day_asked(request: UserRequest, calendar: OwnCalendar) -> date:
    try:
        day: date = Day().clean(request.GET.get("day"))
    except ValidationError:
        return _today(calendar)
    return day


def _event(request: UserRequest, calendar: OwnCalendar) -> Event:
    if not (event := calendar.get(request.GET.get("id", ""))):
        raise Http404
    return event


def _to_week(day: date) -> HttpResponse:
    return redirect(f"{reverse('events:week')}?day={day}")
