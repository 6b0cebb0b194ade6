from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from skillhub.core.forms import Multiline
from skillhub.personal.contacts import keys, vcard
from skillhub.personal.contacts.details import LISTS, TEXTS, Details, Entry, checked_birthday

LABELS = {"mobile": _("Mobile"), "home": _("Home"), "work": _("Work"), "fax": _("Fax")}
# For each list: its heading, a row's name, its label's name, and the kind of input.
_ROWS = {
    "phones": (_("Phone"), _("Phone %(number)d"), _("Kind of phone %(number)d"), forms.TelInput),
    "emails": (_("Email"), _("Email %(number)d"), _("Kind of email %(number)d"), forms.TextInput),
    "addresses": (_("Address"), _("Address %(number)d"), _("Kind of address %(number)d"), forms.TextInput),
}


class ContactForm(forms.Form):
    """Each list has its rows and a spare one. What is left as it came is not checked: another program wrote it."""

    name = forms.CharField(label=_("Name"), max_length=255)
    company = forms.CharField(label=_("Company"), max_length=255, required=False)
    job_title = forms.CharField(label=_("Job title"), max_length=255, required=False)
    birthday = forms.CharField(
        label=_("Birthday"), required=False, help_text=_("Such as 1990-03-28, or --03-28 with no year.")
    )
    notes = Multiline(label=_("Notes"), required=False, widget=forms.Textarea({"rows": 3}))
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, old: Details) -> None:
        super().__init__(data, initial=vars(old) | {"seen": old.digest})
        self.old, self.lists = old, list[tuple[Any, list[tuple[forms.BoundField, forms.BoundField]]]]()
        self._counts = {kind: len(getattr(old, kind)) + 1 for kind in LISTS}
        for kind, (heading, *_rest) in _ROWS.items():
            while data and f"{kind}-{self._counts[kind]}" in data and self._counts[kind] < vcard.MAX_LINES:
                self._counts[kind] += 1
            self.lists.append((heading, [self._add_row(kind, at) for at in range(self._counts[kind])]))

    def _add_row(self, kind: str, at: int) -> tuple[forms.BoundField, forms.BoundField]:
        entries, name, (_heading, title, label_title, widget) = getattr(self.old, kind), f"{kind}-{at}", _ROWS[kind]
        entry = entries[at] if at < len(entries) else Entry("", "")
        offered = ("mobile", "home", "work", "fax") if kind == "phones" else ("home", "work")
        choices = {label: LABELS.get(label, label) or _("No label") for label in ("", *offered, entry.label)}
        self.fields[f"{name}-label"] = forms.CharField(
            initial=entry.label,
            required=False,
            widget=forms.Select({"aria-label": label_title % {"number": at + 1}}, choices=list(choices.items())),
        )
        self.fields[name] = forms.CharField(
            initial=entry.value,
            required=False,
            max_length=max(500, len(entry.value)),
            widget=widget({"aria-label": title % {"number": at + 1}}),
        )
        return self[f"{name}-label"], self[name]

    def clean_birthday(self) -> str:
        typed: str = self.cleaned_data["birthday"]
        try:
            return typed if typed in ("", self.old.birthday) else checked_birthday(typed)
        except ValueError:
            raise ValidationError(_("This is not a real date in the form 1990-03-28.")) from None

    def clean(self) -> None:
        for kind in ("phones", "emails"):
            held = {each.value for each in getattr(self.old, kind)}
            for name in (f"{kind}-{at}" for at in range(self._counts[kind])):
                if (value := self.cleaned_data.get(name)) and value not in held:
                    try:
                        (check_phone if kind == "phones" else validate_email)(value)
                    except ValidationError as error:
                        self.add_error(name, error)

    def details(self) -> Details:
        given = self.cleaned_data
        fields: dict[str, Any] = {name: given[name] for name in ("name", *TEXTS)}
        for kind, count in self._counts.items():
            entries = (Entry(given[f"{kind}-{at}-label"], given[f"{kind}-{at}"]) for at in range(count))
            fields[kind] = tuple(entry for entry in entries if entry.value)
        return replace(self.old, **fields)


def check_phone(text: str) -> None:
    if not keys.number(text):
        raise ValidationError(_("A phone number needs digits."))


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("vCard file"),
        widget=forms.FileInput({"accept": ".vcf,.vcard,text/vcard"}),
        help_text=_("A .vcf file from a phone, Google or Outlook. Contacts that are here already are not doubled."),
    )
