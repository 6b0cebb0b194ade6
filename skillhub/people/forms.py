from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.accounts import limits
from skillhub.accounts.forms import NameField
from skillhub.accounts.models import User
from skillhub.teams.members import checked_email

MAX_DAYS = 36_500


class PersonForm(forms.Form):
    email = forms.CharField(
        label=gettext_lazy("Email"),
        widget=forms.TextInput({"inputmode": "email", "autocomplete": "off", "autofocus": True}),
    )
    name = NameField()

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["name"].label, self.fields["name"].widget.attrs["autocomplete"] = _("Name (optional)"), "off"

    def clean_email(self) -> str:
        try:
            return checked_email(self.cleaned_data["email"])
        except ValidationError as error:
            raise ValidationError(error.messages) from None


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label=gettext_lazy("Days to keep a chat"),
        required=False,
        min_value=1,
        max_value=MAX_DAYS,
        help_text=gettext_lazy("Counted from its last message. Leave it empty to keep chats for ever."),
        widget=forms.NumberInput({"placeholder": gettext_lazy("For ever")}),
    )


class AddressConfirmation(forms.Form):
    """For what cannot be undone."""

    email = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, *args: Any, person: User) -> None:
        super().__init__(*args)
        self.person = person
        self.fields["email"].label = _("Type %(email)s to confirm") % {"email": person.email}

    def clean_email(self) -> None:
        if self.cleaned_data["email"].lower() != self.person.email:
            raise ValidationError(_("This is not %(email)s.") % {"email": self.person.email})


class PasswordConfirmation(forms.Form):
    password = forms.CharField(
        label=gettext_lazy("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, *args: Any, person: User) -> None:
        super().__init__(*args)
        self.person = person

    def clean_password(self) -> None:
        if not limits.is_own_password(self.person, self.cleaned_data["password"]):
            raise ValidationError(_("The password is wrong."))
