from django import forms
from django.utils.translation import gettext_lazy, pgettext_lazy

from skillhub.core.forms import AS_TYPED
from skillhub.mirrors.models import Mirror


class _Unechoed(forms.TextInput):
    """An address may be a secret. The page keeps what was typed, since only the errors are swapped in."""

    def format_value(self, value: object) -> None:
        return None


class SourceForm(forms.Form):
    address = forms.CharField(
        label=gettext_lazy("Address"), widget=_Unechoed(AS_TYPED | {"placeholder": "github.com/acme/skills"})
    )
    ref = forms.CharField(label=gettext_lazy("Branch or tag"), required=False, widget=forms.TextInput(AS_TYPED))
    folder = forms.CharField(label=gettext_lazy("Folder"), required=False, widget=forms.TextInput(AS_TYPED))
    token = forms.CharField(
        label=pgettext_lazy("credential", "Token"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=gettext_lazy(
            "For a private source; reading is all it needs. It is stored encrypted and never shown again."
        ),
    )
    minutes = forms.TypedChoiceField(
        label=pgettext_lazy("how often", "Check"), choices=Mirror.Every, coerce=int, initial=Mirror.Every.HOUR
    )


class ChangeForm(SourceForm):
    address = forms.CharField(
        label=gettext_lazy("Address"),
        required=False,
        widget=_Unechoed(AS_TYPED | {"placeholder": gettext_lazy("Leave empty to keep it")}),
    )
    without_token = forms.BooleanField(label=gettext_lazy("Remove the stored token"), required=False)
