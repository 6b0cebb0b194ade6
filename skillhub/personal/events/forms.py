import re
import uuid
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext_lazy as _

from skillhub.connectors.calendars.events import Change, Event, Span, local_day, zone_names
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.core.forms import Multiline
from skillhub.personal import timewords
from skillhub.personal.events.ics.document import YEARS
from skillhub.personal.events.rules import DAY, LAST_DAY
from skillhub.personal.events.series import MAX_LINE, MAX_NOTES

KEEP = "keep"
REPEATS: dict[str, tuple[Any, dict[str, Any]]] = {
    "daily": (_("Every day"), {"frequency": "daily"}),
    "weekdays": (_("Monday to Friday"), {"frequency": "weekly", "weekdays": (0, 1, 2, 3, 4)}),
    "weekly": (_("Every week"), {"frequency": "weekly"}),
    "fortnightly": (_("Every two weeks"), {"frequency": "weekly", "every": 2}),
    "monthly": (_("Every month"), {"frequency": "monthly"}),
    "yearly": (_("Every year"), {"frequency": "yearly"}),
}
_TIME_FIELDS = {"day", "start", "last_day", "end", "zone"}


class Day(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    input_formats = ["%Y-%m-%d"]

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and not (value.year in YEARS and value < LAST_DAY):
            raise ValidationError(_("This year is out of range."))


class Clock(forms.TimeField):
    widget = forms.TimeInput({"type": "time"}, "%H:%M")


class EventForm(forms.Form):
    """Adds an event, or changes one: of a series, either one event or all of it."""

    key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)  # So that sending it twice adds one event.
    title = forms.CharField(label=_("Title"), max_length=MAX_LINE, widget=forms.TextInput({"autofocus": True}))
    day = Day(label=_("Day"))
    start = Clock(label=_("From"), required=False)
    end = Clock(label=_("To"), required=False)
    last_day = Day(label=_("Last day"), required=False)
    zone = forms.ChoiceField(label=_("Time zone"))
    repeat = forms.ChoiceField(label=_("Repeat"), required=False)
    until = Day(label=_("Repeat until"), required=False)
    place = forms.CharField(label=_("Place"), max_length=MAX_LINE, required=False)
    guests = forms.CharField(
        label=_("Guests"),
        max_length=30_000,
        required=False,
        help_text=_("Mail addresses, with commas between. Skillhub sends them no mail."),
    )
    notes = Multiline(label=_("Notes"), max_length=MAX_NOTES, required=False, widget=forms.Textarea({"rows": 4}))

    def __init__(self, data: Any, home: ZoneInfo, day: date | None = None, event: Event | None = None) -> None:
        self.event, self.is_series = event, bool(event and event.first_day)
        super().__init__(data, initial=_filled_in(event, home) if event else {"day": day, "zone": home.key})
        repeats = [("", _("Never")), *((name, label) for name, (label, _rule) in REPEATS.items())]
        self._offer("zone", [(name, name) for name in sorted({*zone_names().values(), self.initial["zone"]})])
        self._offer("repeat", [(KEEP, _("As it does now")), *repeats] if self.is_series else repeats)
        if event and event.id != event.record.name:
            del self.fields["repeat"], self.fields["until"]

    def _offer(self, name: str, choices: list[tuple[str, Any]]) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]

    def clean_guests(self) -> tuple[str, ...]:
        guests = tuple(dict.fromkeys(filter(None, re.split(r"[,;\s]+", self.cleaned_data["guests"]))))
        for guest in set(guests) - set(self.event.guests if self.event else ()):
            try:
                validate_email(guest)
            except ValidationError:
                raise ValidationError(_("“%(text)s” is not a mail address.") % {"text": guest[:100]}) from None
        return guests

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        self.time_zone = ZoneInfo(given["zone"])
        try:
            self.span = self._span()
        except timewords.Unclear as error:
            raise ValidationError(str(error)) from None
        if given.get("until") and not given["repeat"] and not self.is_series:
            raise ValidationError({"repeat": _("Choose how it repeats, or leave out the last date.")})
        if given.get("until") and given["repeat"] and given["until"] < given["day"]:
            raise ValidationError({"until": _("The repeating would end before the first event.")})
        if given.get("repeat") == "weekdays" and given["day"].weekday() > 4:
            raise ValidationError({"day": _("The first event must be on a day from Monday to Friday.")})
        if given.get("repeat") == KEEP and "day" in self.changed_data:
            raise ValidationError({"repeat": _("To move a series to another day, choose again how it repeats.")})

    def _span(self) -> Span:
        day, start, last_day, end = (self.cleaned_data[name] for name in ("day", "start", "last_day", "end"))
        if last_day and last_day < day:
            raise ValidationError({"last_day": _("The end must be later than the start.")})
        if start is None:
            if end is not None:
                raise ValidationError({"start": _("Give the start too, or neither time for all day.")})
            return Span(day, (last_day or day) + DAY)
        begins = timewords.existing(datetime.combine(day, start), self.time_zone)
        if end is None and not last_day:
            return Span(begins, begins + timedelta(hours=1))
        ends = timewords.existing(datetime.combine(last_day or day, start if end is None else end), self.time_zone)
        if ends < begins and (not self.event or _TIME_FIELDS.intersection(self.changed_data)):
            raise ValidationError({"end": _("The end must be later than the start. Past midnight, give the last day.")})
        return Span(begins, ends)

    def rule(self) -> Repeat | None:
        given = self.cleaned_data
        if given.get("repeat") not in REPEATS:
            return None
        return Repeat(first_day=given["day"], until=given["until"], **REPEATS[given["repeat"]][1])

    def new_event(self) -> Event:
        texts = {name: self.cleaned_data[name] for name in ("title", "place", "notes", "guests")}
        return Event(span=self.span, **texts)

    def change(self, event: Event) -> Change:
        """Only what was edited, since the form shows less than a file can hold."""
        texts = {name: self.cleaned_data[name] for name in ("title", "place", "notes") if name in self.changed_data}
        guests, moves = self.cleaned_data["guests"], _TIME_FIELDS.intersection(self.changed_data) or self.rule()
        gone = tuple(each for each in event.guests if each not in guests)
        return Change(span=self.span if moves else None, invite=guests, uninvite=gone, **texts)


def _filled_in(event: Event, home: ZoneInfo) -> dict[str, Any]:
    document, start, end = event.record.document, event.span.start, event.span.end
    zone = document.zone if event.first_day and not event.span.all_day else home  # A series keeps its own clock.
    day, last_day = local_day(start, zone), end - DAY if event.span.all_day else local_day(end, zone)
    values: dict[str, Any] = {"title": event.title, "place": event.place, "notes": event.notes, "zone": zone.key}
    values |= {"guests": ", ".join(event.guests), "day": day, "last_day": last_day if last_day != day else None}
    if isinstance(start, datetime) and isinstance(end, datetime):
        values |= {name: at.astimezone(zone).time().replace(second=0) for name, at in (("start", start), ("end", end))}
    if event.first_day:
        rule = document.series().rule
        values |= {"repeat": KEEP, "until": rule.last if rule and rule.last < LAST_DAY else None}
    return values


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Calendar file"),
        widget=forms.FileInput({"accept": ".ics,.ical,.zip,text/calendar"}),
        help_text=_("An .ics file from Apple Calendar, Outlook or Google Calendar, or Google’s zip. Up to 50 MB."),
    )
