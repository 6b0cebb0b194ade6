from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.connectors.models import ChatModel
from skillhub.core import guarded
from skillhub.core.forms import JsonObject
from skillhub.providers import api_at, normalise_base_url


class BaseUrl(forms.CharField):
    def to_python(self, value: Any) -> str:
        try:
            return normalise_base_url(value) if value else ""
        except ValueError as error:
            raise ValidationError(str(error)) from None


class ServerForm(forms.Form):
    url = BaseUrl(
        label=gettext_lazy("Address"),
        max_length=2000,
        widget=forms.TextInput({"placeholder": "https://api.openai.com/v1"}),
    )
    api = forms.ChoiceField(
        label=gettext_lazy("Protocol"),
        required=False,
        choices=[("", gettext_lazy("Tell from the address")), *ChatModel.Api.choices],
    )
    key = forms.CharField(
        label=gettext_lazy("API key"),
        required=False,
        max_length=4000,
        validators=[
            RegexValidator(r"^[!-~]+\Z", gettext_lazy("A key has no spaces or special characters. Copy it again."))
        ],
        help_text=gettext_lazy("Stored encrypted and never shown again. Local servers usually need none."),
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )
    name = forms.CharField(
        label=gettext_lazy("Model"),
        required=False,
        max_length=300,
        help_text=gettext_lazy("Leave it empty to see what the server offers."),
    )

    def clean_api(self) -> str:
        chosen: str = self.cleaned_data["api"]
        return chosen or (api_at(self.data["url"]) if "url" in self.cleaned_data else "")


class ModelForm(ServerForm):
    window = forms.IntegerField(
        label=gettext_lazy("Context window"),
        required=False,
        min_value=512,
        max_value=10**8,
        help_text=gettext_lazy(
            "In tokens. When empty, Skillhub asks the server, and assumes 32,000 if it does not say."
        ),
    )
    sees_images = forms.NullBooleanField(
        label=gettext_lazy("Sees images"),
        help_text=gettext_lazy(
            "Finding out sends them until the server refuses one. The text in an image is always sent."
        ),
        widget=forms.Select(
            choices=[(None, gettext_lazy("Find out")), (True, gettext_lazy("Yes")), (False, gettext_lazy("No"))]
        ),
    )
    may_see_private = forms.BooleanField(
        label=gettext_lazy("May receive private data"),
        required=False,
        help_text=gettext_lazy("Such as mail, calendars, files and the results of people's own tools."),
    )
    options = JsonObject(
        label=gettext_lazy("Extra request fields"),
        required=False,
        max_length=10_000,
        help_text=gettext_lazy('JSON added to every request, such as {"temperature": 0.2}.'),
        widget=forms.Textarea({"rows": 3, "class": "mono"}),
    )

    def __init__(self, *args: Any, model: ChatModel, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.model = model
        self.fields["name"].required, self.fields["name"].help_text = True, ""
        self.fields["key"].help_text = _("Leave it empty to keep the saved key.")
        if model.source != ChatModel.Source.SERVER:
            del self.fields["url"], self.fields["api"], self.fields["key"], self.fields["name"]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if "url" in values and values.get("key") == "":
            if guarded.origin(values["url"]) == guarded.origin(self.model.url):
                del values["key"]
            elif self.model.key:
                self.add_error("key", _("A saved key is never sent to another server. Enter the key for this one."))
        return values
