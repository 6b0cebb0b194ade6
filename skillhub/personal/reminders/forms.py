import uuid
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from skillhub.connectors.calendars.events import local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.core.forms import Multiline
from skillhub.personal.events.forms import KEEP, REPEATS
from skillhub.personal.events.series import MAX_LINE
from skillhub.personal.reminders import actions, wording
from skillhub.personal.reminders.models import Reminder
from skillhub.personal.timewords import Unclear

MAX_NOTES = 8000


class ReminderForm(forms.Form):
    key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)  # So that sending it twice adds one.
    title = forms.CharField(label=_("Remind me to"), max_length=MAX_LINE)
    due = forms.CharField(
        label=_("When"), max_length=100, required=False, widget=forms.TextInput({"placeholder": _("tomorrow at 9am")})
    )
    repeat = forms.ChoiceField(label=_("Repeat"), required=False)
    notes = Multiline(label=_("Notes"), required=False, widget=forms.Textarea({"rows": 4}))

    def __init__(self, data: Any, zone: ZoneInfo, row: Reminder | None = None) -> None:
        self.zone, self.row = zone, row
        super().__init__(data, initial=_filled_in(row, zone) if row else {})
        kept = [(KEEP, wording.repeats(row.rule))] if row and row.rule else []
        choices = [*kept, ("", _("Never")), *((name, label) for name, (label, _rule) in REPEATS.items())]
        self.fields["repeat"].choices = choices  # type: ignore[attr-defined]

    def clean_due(self) -> date | None:
        if self.row and "due" not in self.changed_data:
            return self.row.due
        try:
            return actions.due_from(words, self.zone, timezone.now()) if (words := self.cleaned_data["due"]) else None
        except Unclear as error:
            raise ValidationError(str(error)) from None

    def clean_notes(self) -> str:
        notes: str = self.cleaned_data["notes"]
        if len(notes) > max(MAX_NOTES, len(self.initial.get("notes", ""))):
            raise ValidationError(_("Notes can have %(limit)s characters.") % {"limit": f"{MAX_NOTES:,}"})
        return notes

    def clean(self) -> None:
        due, repeat = self.cleaned_data.get("due"), self.cleaned_data.get("repeat")
        if self.errors or not repeat:
            return
        if not due:
            raise ValidationError({"due": _("To repeat, it needs a first time.")})
        if repeat == "weekdays" and local_day(due, self.zone).weekday() > 4:
            raise ValidationError({"due": _("The first time must be on a day from Monday to Friday.")})

    def change(self) -> actions.Change:
        """Only what was edited, since the form shows less than a file can hold."""
        given, edited = self.cleaned_data, self.changed_data
        due, repeat = given["due"], None
        if given["repeat"] in REPEATS:
            repeat = Repeat(first_day=local_day(due, self.zone), **REPEATS[given["repeat"]][1])
        return actions.Change(
            **{name: given[name] for name in ("title", "notes") if name in edited},
            due=due if "due" in edited or repeat else None,
            drops_due="due" in edited and not due,
            repeat=repeat,
            drops_repeat="repeat" in edited,
        )


def _filled_in(row: Reminder, zone: ZoneInfo) -> dict[str, str]:
    due = f"{row.due.astimezone(zone):%Y-%m-%d %H:%M}" if isinstance(row.due, datetime) else str(row.due or "")
    return {"title": row.title, "notes": row.notes, "due": due, "repeat": KEEP if row.rule else ""}


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("File of tasks"),
        widget=forms.FileInput({"accept": ".ics,.ical,.zip,text/calendar"}),
        help_text=_("An .ics file with tasks (VTODO), as Nextcloud, Thunderbird or Skillhub exports it."),
    )
