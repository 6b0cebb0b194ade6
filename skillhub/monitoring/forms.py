import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from skillhub.accounts.models import User
from skillhub.metering import limits
from skillhub.metering.models import Limit, Period

DEFAULT, NONE = "default", "none"
# 1,500 or 1.500 or 1 500. With other than three digits after it, the mark could be a decimal point.
_WHOLE = re.compile(r"\d+|\d{1,3}([,. '’\u00a0\u202f])\d{3}(\1\d{3})*")


class LimitForm(forms.Form):
    kind = forms.ChoiceField(label=_("Limit"))
    tokens = forms.CharField(
        label=_("Tokens"),
        required=False,
        max_length=30,
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "off"}),
    )

    def __init__(self, data: QueryDict | None, person: User | None) -> None:
        """With no person, it sets the default."""
        initial = {"kind": DEFAULT if person else NONE}
        if limit := Limit.objects.filter(user=person).first():
            initial = {"kind": NONE} if limit.tokens is None else {"kind": limit.period, "tokens": f"{limit.tokens:,}"}
        super().__init__(data, initial=initial)
        self._person = person
        kinds = {NONE: _("No limit"), Period.DAY.value: _("Per day"), Period.MONTH.value: _("Per month")}
        self.fields["kind"].choices = {DEFAULT: _("The default"), **kinds} if person else kinds  # type: ignore[attr-defined]

    def clean_tokens(self) -> Any:
        text, kind = self.cleaned_data["tokens"], self.cleaned_data.get("kind")
        if kind not in Period.values:
            if text and text != self.initial.get("tokens"):
                raise ValidationError(_("Choose “Per day” or “Per month” for this number, or clear it."))
            return None
        if not _WHOLE.fullmatch(text):
            raise ValidationError(_("Enter a whole number of tokens, such as 500,000."))
        return int(re.sub(r"\D", "", text))

    def save(self, *, actor: User) -> None:
        kind, tokens = self.cleaned_data["kind"], self.cleaned_data["tokens"]
        if self._person and kind == DEFAULT:
            limits.follow_default(self._person, actor=actor)
        else:
            limits.set_limit(self._person, tokens, Period.MONTH if kind == NONE else kind, actor=actor)
