from typing import TYPE_CHECKING, Any

from django import forms
from django.conf import global_settings, settings
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import get_language_info, gettext_lazy, pgettext_lazy
from django.utils.translation import gettext as _

from skillhub.accounts import limits
from skillhub.accounts.locale import zone_names
from skillhub.accounts.models import User
from skillhub.accounts.scopes import SCOPES
from skillhub.core.text import INVISIBLE

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_PASSWORD = gettext_lazy("Password")
_JOINERS = "\u200c\u200d"  # Persian and Indic names are spelled with these.


def email_field() -> forms.EmailField:
    return forms.EmailField(
        label=gettext_lazy("Email"), widget=forms.EmailInput({"autofocus": True, "autocomplete": "username"})
    )


def new_password_field(label: "StrOrPromise" = _PASSWORD, *, is_kept: bool = False) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"}, render_value=is_kept)
    return forms.CharField(label=label, strip=False, help_text=gettext_lazy("At least 8 characters."), widget=widget)


def _current_password_field(label: "StrOrPromise") -> forms.CharField:
    return forms.CharField(label=label, strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))


class NameField(forms.CharField):
    """It is shown before the address, which it must not be able to imitate or to turn round."""

    def __init__(self) -> None:
        super().__init__(
            label=pgettext_lazy("person", "Name"),
            required=False,
            max_length=100,
            widget=forms.TextInput({"autocomplete": "name"}),
        )

    def to_python(self, value: Any) -> str:
        name = INVISIBLE.sub(lambda found: found[0] if found[0] in _JOINERS else " ", super().to_python(value) or "")
        if "@" in name:
            raise ValidationError(_("A name cannot hold an @. Your address is shown beside it."))
        return " ".join(name.split())


class SetupForm(forms.Form):
    email = email_field()
    password = new_password_field(is_kept=True)
    code = forms.CharField(
        label=gettext_lazy("Setup code"),
        help_text=gettext_lazy(
            "Printed in the terminal where Skillhub is running. It shows that this server is yours."
        ),
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class SignInForm(forms.Form):
    username = email_field()
    password = _current_password_field(_PASSWORD)


class AddressForm(forms.Form):
    email = email_field()


class NameForm(forms.Form):
    name = NameField()


def _zone_choices() -> list[tuple[str, Any]]:
    places = sorted(name for name in zone_names() if "/" in name and not name.startswith("Etc/"))
    return [("", _("As my browser has it")), *((name, name.replace("_", " ")) for name in ["UTC", *places])]


def _language_choices() -> list[tuple[str, Any]]:
    others = [code for code in dict(global_settings.LANGUAGES) if code != "en" and "-" not in code]
    named = sorted(((code, get_language_info(code)["name_local"]) for code in others), key=lambda each: each[1].lower())
    return [("", _("As my browser has it")), *settings.LANGUAGES, (_("For skills, with the pages in English"), named)]


class LocaleForm(forms.Form):
    language = forms.ChoiceField(label=gettext_lazy("Language"), choices=_language_choices, required=False)
    time_zone = forms.ChoiceField(label=gettext_lazy("Time zone"), choices=_zone_choices, required=False)


class NewPasswordForm(forms.Form):
    password = new_password_field(gettext_lazy("New password"))
    again = forms.CharField(
        label=gettext_lazy("The same again"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise ValidationError(_("The two passwords differ."))


class ChangePasswordForm(NewPasswordForm):
    current = _current_password_field(gettext_lazy("Current password"))
    field_order = ["current"]

    def __init__(self, data: QueryDict | None, user: User) -> None:
        super().__init__(data)
        self.user = user
        if not user.has_usable_password():
            del self.fields["current"]

    def clean_current(self) -> None:
        if not limits.is_own_password(self.user, self.cleaned_data["current"]):
            raise ValidationError(_("This is not your current password."))


class TokenForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("What it is for"), required=False, max_length=100)
    scopes = forms.MultipleChoiceField(
        label=gettext_lazy("Scopes"),
        choices=SCOPES,
        initial=["skills:read"],
        error_messages={"required": gettext_lazy("Tick at least one scope, or * for all of them.")},
        widget=forms.CheckboxSelectMultiple,
    )
    days = forms.TypedChoiceField(
        label=gettext_lazy("Expires"),
        choices=[
            (7, gettext_lazy("In 7 days")),
            (30, gettext_lazy("In 30 days")),
            (90, gettext_lazy("In 90 days")),
            (365, gettext_lazy("In a year")),
            ("", pgettext_lazy("expires", "Never")),
        ],
        coerce=int,
        empty_value=None,
        required=False,
        initial=90,
    )

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="token_%s")
