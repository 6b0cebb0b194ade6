from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from skillhub.accounts.access import UserRequest
from skillhub.connectors.calendars.events import local_day
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.core import downloads
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path
from skillhub.core.text import storable
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.personal.events.actions import as_invalid
from skillhub.personal.reminders import access, actions, copying, files, wording
from skillhub.personal.reminders.forms import ImportForm, ReminderForm
from skillhub.personal.reminders.models import ListCopy, Reminder
from skillhub.personal.reminders.todos import rings_at

PAGE_SIZE = 50
SNOOZES = {"10": gettext_lazy("10 minutes"), "60": gettext_lazy("1 hour"), "morning": gettext_lazy("Tomorrow at 9:00")}
shows_and_saves = require_http_methods(["GET", "POST"])


def _one(rows: QuerySet[Reminder], reminder_id: int) -> Reminder:
    return get_object_or_404(rows.select_related("user", "place__account"), pk=reminder_id)


def _back(request: UserRequest) -> HttpResponse:
    return redirect(next_path(request) or "reminders:list")


def _facts(row: Reminder, zone: ZoneInfo) -> dict[str, str]:
    return {"title": Truncator(row.title).chars(80), "when": wording.when(row.due, zone) if row.due else ""}


def _shown(row: Reminder, zone: ZoneInfo, now: datetime) -> dict[str, Any]:
    days_ahead = (local_day(row.due, zone) - local_day(now, zone)).days if row.due else 0
    is_late = not row.is_done and (days_ahead < 0 or (isinstance(row.due, datetime) and row.due <= now))
    if row.is_done or not row.due:
        group = _("Completed") if row.is_done else _("No date")
    else:
        group = _("Due") if row.due_at and row.due_at <= now else _("Later") if days_ahead > 0 else _("Today")
    snoozed = wording.when(row.rings_at.replace(second=0), zone) if row.is_snoozed and row.rings_at else ""
    words = {"when": row.due and wording.when(row.due, zone), "repeats": wording.repeats(row.rule), "snoozed": snoozed}
    return {"row": row, "group": group, "is_late": is_late, "has_rung": row.due_at and row.due_at <= now, **words}


def _listing(request: UserRequest) -> dict[str, Any]:
    done, query = "done" in request.GET, storable(request.GET.get("q", "")).strip()[:200]
    page = Paginator(access.listed(request.user, done=done, words=query), PAGE_SIZE).get_page(request.GET.get("page"))
    remote, zone, now = collection.chosen(request.user, Purpose.REMINDERS), request.user.zone, timezone.now()
    copy = remote and ListCopy.objects.filter(pk=remote.place_id).first()
    entries = [_shown(row, zone, now) for row in page]
    return {"page": page, "entries": entries, "done": done, "query": query, "remote": remote, "copy": copy}


@shows_and_saves
def reminder_list(request: UserRequest) -> HttpResponse:
    form = ReminderForm(request.POST or None, request.user.zone)
    if form.is_valid():
        with errors_shown_in(form), as_invalid():
            row = actions.create(request.user, form.change(), form.cleaned_data["key"])
            text = _("Added “%(title)s” for %(when)s.") if row.due else _("Added “%(title)s”.")
            messages.success(request, text % _facts(row, request.user.zone))
            return redirect("reminders:list")
    return render(request, "reminders/list.html", {"form": form, "snoozes": SNOOZES, **_listing(request)})


@require_POST
def refresh(request: UserRequest) -> HttpResponse:
    """The page shows the copy at once, and then asks for this."""
    with suppress(ValidationError), as_invalid():  # The list shows the cause.
        copying.refresh(request.user, actions.SECONDS)
    return HttpResponse(status=204, headers={"HX-Trigger": "list-copied"})


@shows_and_saves
def edit(request: UserRequest, reminder_id: int) -> HttpResponse:
    row = _one(access.own_reminders(request.user), reminder_id)
    form = ReminderForm(request.POST or None, request.user.zone, row)
    if form.is_valid():
        with errors_shown_in(form), as_invalid():
            row = actions.change(row, form.change())
            text = _("Saved “%(title)s” for %(when)s.") if row.due else _("Saved “%(title)s”.")
            messages.success(request, text % _facts(row, request.user.zone))
            return redirect("reminders:list")
    return render(request, "reminders/edit.html", {"form": form, "row": row})


@require_POST
def complete(request: UserRequest, reminder_id: int) -> HttpResponse:
    row = _one(access.own_reminders(request.user), reminder_id)
    with refusal_shown(request), as_invalid():
        if row.rule and request.POST.get("due") != (row.due and row.due.isoformat()):
            raise ValidationError(_("That reminder was completed or changed in the meantime."))
        row = actions.complete(row)
        text = _("Completed “%(title)s”.") if row.is_done else _("Completed “%(title)s”. It is next due %(when)s.")
        offer_undo(request, text % _facts(row, request.user.zone), reverse("reminders:reopen", args=[row.pk]))
    return _back(request)


@require_POST
def reopen(request: UserRequest, reminder_id: int) -> HttpResponse:
    with refusal_shown(request), as_invalid():
        actions.reopen(_one(access.own_reminders(request.user), reminder_id))
    return _back(request)


@require_POST
def snooze(request: UserRequest, reminder_id: int) -> HttpResponse:
    row, zone, now = _one(access.own_reminders(request.user), reminder_id), request.user.zone, timezone.now()
    if (length := request.POST.get("for", "")) not in SNOOZES:
        raise ValidationError(_("Choose how long to snooze for."))
    morning = rings_at(local_day(now, zone) + timedelta(days=1), zone)
    actions.snooze(row, morning if length == "morning" else now + timedelta(minutes=int(length)))
    return _back(request)


@require_POST
def delete(request: UserRequest, reminder_id: int) -> HttpResponse:
    row = _one(access.own_reminders(request.user), reminder_id)
    with refusal_shown(request), as_invalid():
        actions.delete(row)
        text = _("Deleted “%(title)s”.") % _facts(row, request.user.zone)
        offer_undo(request, text, reverse("reminders:restore", args=[row.pk]))
    return _back(request)


@require_POST
def restore(request: UserRequest, reminder_id: int) -> HttpResponse:
    with refusal_shown(request), as_invalid():
        actions.restore(_one(access.deleted_reminders(request.user), reminder_id))
    return _back(request)


@shows_and_saves
def upload(request: UserRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with errors_shown_in(form), as_invalid():
            counts = vars(files.import_file(request.user, form.cleaned_data["file"]))
            messages.success(request, _("New: %(added)d. Updated: %(updated)d. Already there: %(unchanged)d.") % counts)
            return redirect("reminders:list")
    remote = collection.chosen(request.user, Purpose.REMINDERS)
    return render(request, "reminders/import.html", {"form": form, "remote": remote})


@require_GET
def export(request: UserRequest) -> HttpResponse:
    return downloads.whole(files.export(request.user), "reminders.ics", "text/calendar; charset=utf-8")
