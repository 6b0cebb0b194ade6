"""Which events of the audit log a page, an export or the API asks for."""

from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from skillhub.accounts.models import User
from skillhub.activity import words
from skillhub.audit.models import Event

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

KINDS = {
    "call": _("Tool calls"),
    "decision": _("Decisions"),
    "connection": _("Connections"),
    "permission": _("Permissions"),
    "shortcut": _("Shortcuts"),
    "chat": _("Chats"),
    "project": _("Projects"),
    "tool": _("Tools"),
    "skill": _("Skills"),
    "proposal": _("Proposals"),
    "feed": _("Feeds"),
    "team": _("Teams"),
    "account": _("Accounts"),
    "token": _("API tokens"),
    "admin": _("Administration"),
}
OUTCOMES = ["done", "failed", "unknown", "refused", "denied", "expired", "cancelled", "approved", "edited", "answered"]


def _day(label: "StrOrPromise") -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class Filters(forms.Form):
    kind = forms.ChoiceField(label=_("Kind"), choices={"": _("All"), **KINDS}, required=False)
    outcome = forms.ChoiceField(
        label=_("Outcome"), choices={"": _("Any"), **{each: words.OUTCOMES[each] for each in OUTCOMES}}, required=False
    )
    person = forms.CharField(
        label=_("Person"), required=False, max_length=254, widget=forms.TextInput({"placeholder": _("Email")})
    )
    what = forms.CharField(
        label=_("Tool or thing"),
        required=False,
        max_length=300,
        widget=forms.TextInput({"placeholder": _("Exact name")}),
    )
    since = _day(pgettext_lazy("day", "From"))
    until = _day(pgettext_lazy("day", "To"))
    skill = forms.IntegerField(required=False, min_value=0, max_value=2**62, widget=forms.HiddenInput)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**62, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        days = {name: day for name in ("since", "until") if (day := self.cleaned_data.get(name))}
        for name, day in days.items():
            if not 2000 <= day.year < 9000:
                self.add_error(name, _("Give a year from 2000 on."))
        if len(days) == 2 and days["since"] > days["until"]:
            self.add_error("until", _("This day is before the first one."))
        return self.cleaned_data

    def applied_to(self, events: QuerySet[Event], viewer: User) -> QuerySet[Event]:
        """Newest first. Days are the viewer's own."""
        asked = self.cleaned_data
        columns = {"kind": "kind", "outcome": "outcome", "what": "what", "skill": "skill_id", "before": "pk__lt"}
        events = events.filter(**{column: asked[name] for name, column in columns.items() if asked[name]})
        if asked["what"]:  # Or a guess would confirm the name of someone's own skill.
            events = events.exclude(Q(kind="skill", team_id=None) & ~Q(user=viewer))
        if asked["person"]:
            events = events.filter(user=User.objects.filter(email=asked["person"].lower()).values("pk")[:1])
        if asked["since"]:
            events = _from(events, _midnight(asked["since"], viewer))
        if asked["until"]:
            events = _up_to(events, _midnight(asked["until"] + timedelta(days=1), viewer))
        return events.order_by("-pk")


def _midnight(day: date, viewer: User) -> datetime:
    return datetime.combine(day, time(), viewer.zone)


# Ids follow time to within a transaction's length. Bounding them too lets every index skip what is outside the range.
_SLACK = timedelta(minutes=10)


def _from(events: QuerySet[Event], moment: datetime) -> QuerySet[Event]:
    earlier = Event.objects.filter(at__lt=moment - _SLACK).order_by("-at").values_list("pk", flat=True).first()
    return events.filter(at__gte=moment, pk__gt=earlier or 0)


def _up_to(events: QuerySet[Event], moment: datetime) -> QuerySet[Event]:
    later = Event.objects.filter(at__gt=moment + _SLACK).order_by("at").values_list("pk", flat=True).first()
    return events.filter(at__lt=moment, **{"pk__lt": later} if later else {})
