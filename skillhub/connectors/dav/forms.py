from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from skillhub.connectors.dav.models import Account, Purpose
from skillhub.connectors.dav.presets import PRESETS
from skillhub.connectors.dav.server import Login
from skillhub.core import guarded
from skillhub.core.forms import AS_TYPED


class LoginForm(forms.Form):
    address = forms.CharField(
        label=_("Server address"),
        max_length=1000,
        widget=forms.TextInput({**AS_TYPED, "inputmode": "url", "placeholder": "https://cloud.example.com"}),
    )
    username = forms.CharField(label=_("User name"), max_length=300, widget=forms.TextInput(AS_TYPED))
    password = forms.CharField(
        label=_("App password"),
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted and never shown again."),
    )

    def __init__(self, data: QueryDict | None, preset: str, account: Account | None) -> None:
        self.stored = account if account and account.preset == preset else None
        initial = {"address": self.stored.address, "username": self.stored.username} if self.stored else {}
        super().__init__(data, initial=initial, auto_id="dav-%s")
        self.preset_name, self.preset = preset, PRESETS[preset]
        if self.preset.calendars:
            del self.fields["address"]

    def clean_address(self) -> str:
        typed: str = self.cleaned_data["address"]
        address = typed if "://" in typed else f"https://{typed}"
        if not guarded.origin(address):
            raise ValidationError(_("This is not a web address. It looks like https://cloud.example.com."))
        if "@" in (parts := urlsplit(address)).netloc or parts.query or parts.fragment:
            raise ValidationError(_("Give the server’s address alone, with no name, password, ? or # in it."))
        return address

    def clean_username(self) -> Any:
        if ":" in self.cleaned_data["username"]:
            raise ValidationError(_("A user name cannot have a colon in it."))
        return self.cleaned_data["username"]

    def login(self) -> Login:
        given = self.cleaned_data
        return Login(self.preset.calendars or given["address"], given["username"], given["password"])


class ChoiceForm(forms.Form):
    def __init__(self, data: QueryDict | None, account: Account) -> None:
        super().__init__(data, auto_id="dav-%s")
        places = list(account.places.all())
        for purpose in Purpose:
            offered = [place for place in places if place.purpose == purpose]
            self.fields[purpose.value] = forms.TypedChoiceField(
                label=purpose.label,
                choices=[("", _("Kept in Skillhub")), *((place.pk, place.name) for place in offered)],
                initial=next((place.pk for place in offered if place.is_chosen), ""),
                help_text="" if offered else _("The server lists none."),
                coerce=int,
                empty_value=None,
                required=False,
            )
