import re

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.core import guarded
from skillhub.core.errors import blamed_on
from skillhub.core.forms import AS_CODE, Multiline
from skillhub.tools import address
from skillhub.tools.openapi import parsing
from skillhub.tools.openapi.actions import Choice
from skillhub.tools.openapi.catalogue import Catalogue

MAX_AT_ONCE = 200


class SourceForm(forms.Form):
    url = forms.CharField(
        label=gettext_lazy("Address of the document"),
        required=False,
        max_length=address.MAX_CHARACTERS,
        widget=forms.TextInput(AS_CODE | {"placeholder": "https://api.example.com/openapi.json"}),
    )
    file = forms.FileField(label=gettext_lazy("Or a file"), required=False)
    text = Multiline(
        label=gettext_lazy("Or its text"),
        required=False,
        strip=False,
        help_text=gettext_lazy("Give anything over 8 MB as a file."),
        widget=forms.Textarea(AS_CODE | {"rows": 7, "placeholder": "openapi: 3.1.0"}),
    )
    name_prefix = forms.CharField(
        label=gettext_lazy("Start the tools' names with"),
        required=False,
        help_text=gettext_lazy("Optional. With shop, the operation listOrders becomes shop_list_orders."),
        validators=[
            RegexValidator(r"^[A-Za-z0-9_-]{1,20}\Z", gettext_lazy("Use at most 20 letters, digits, - and _."))
        ],
        widget=forms.TextInput(AS_CODE),
    )

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        url = f"https://{url}" if url and "://" not in url else url
        if url and not guarded.origin(url):
            raise ValidationError(_("Give a whole address, such as https://api.example.com/openapi.json."))
        # The address that people copy from GitHub is that of the page around the file.
        return re.sub(r"^(https://github\.com/[^/]+/[^/]+)/blob/", r"\1/raw/", url)

    def clean_file(self) -> bytes:
        file = self.cleaned_data["file"]
        if file and file.size > parsing.MAX_BYTES:
            raise ValidationError(parsing.too_large())
        return bytes(file.read()) if file else b""

    def clean_name_prefix(self) -> str:
        return str(self.cleaned_data["name_prefix"]).strip("_-")

    def clean(self) -> None:
        given = [name for name in ("url", "file", "text") if self.cleaned_data.get(name, "").strip()]
        if len(given) != 1 and not self.errors:
            raise ValidationError(
                _("Give only one of the three: an address, a file or the text.")
                if given
                else _("Give one of the three: an address, a file or the text.")
            )


class ChoiceForm(forms.Form):
    server = forms.CharField(
        label=gettext_lazy("Server"),
        help_text=gettext_lazy("Each operation's path is added to this. Keys are sent only here."),
        widget=forms.TextInput(AS_CODE | {"list": "servers", "placeholder": "https://api.example.com/v1"}),
    )
    headers = Multiline(
        label=gettext_lazy("Other secret headers"),
        required=False,
        help_text=gettext_lazy("For every tool, one a line, or ?name=value for a key in the query. Stored encrypted."),
        widget=forms.Textarea(AS_CODE | {"rows": 2, "placeholder": "Authorization: Bearer …"}),
    )
    operations = forms.Field(
        widget=forms.MultipleHiddenInput,
        error_messages={"required": gettext_lazy("Tick at least one.")},
        label=gettext_lazy("Operations"),
    )

    def __init__(self, data: QueryDict | None, catalogue: Catalogue) -> None:
        super().__init__(data, initial={"server": catalogue.servers[0]})
        self.catalogue = catalogue
        self.schemes = {f"key{number}": scheme for number, scheme in enumerate(catalogue.schemes)}
        for name, scheme in self.schemes.items():
            self.fields[name] = forms.CharField(
                label=scheme.id,
                required=False,
                help_text=f"{scheme.hint} {scheme.description}",
                widget=forms.PasswordInput({"autocomplete": "new-password"}),
            )
        if not guarded.origin(catalogue.servers[0]):
            self.fields["server"].help_text = _("The document does not give the whole address. Complete it here.")

    def key_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.schemes]

    def clean_server(self) -> str:
        server: str = self.cleaned_data["server"].rstrip("/")
        if found := re.search(r"\{[^{}]*\}", server):
            raise ValidationError(_("Replace %(found)s with its value.") % {"found": found[0]})
        if not guarded.origin(server) or re.search("[?#]", server):
            raise ValidationError(_("Give a whole address with no query, such as https://api.example.com/v1."))
        with blamed_on():
            address.origin_of(server)
        return server

    def clean_headers(self) -> str:
        with blamed_on():
            address.read_secrets(self.cleaned_data["headers"])
        return str(self.cleaned_data["headers"])

    def clean_operations(self) -> set[int]:
        possible = {str(number) for number, each in enumerate(self.catalogue.operations) if not each.problem}
        if not (ticked := set(self.cleaned_data["operations"])) <= possible:
            raise ValidationError(_("One of them cannot be imported. Reload the page."))
        if len(ticked) > MAX_AT_ONCE:
            raise ValidationError(
                _("You ticked %(count)s. At most %(limit)s can be imported at once.")
                % {"count": f"{len(ticked):,}", "limit": MAX_AT_ONCE}
            )
        return set(map(int, ticked))

    def clean(self) -> None:
        for name, scheme in self.schemes.items():
            if (key := self.cleaned_data.get(name)) and not re.fullmatch("[ -~]+", scheme.line(key)):
                self.add_error(name, _("A key must be one line of plain ASCII. Copy it again."))

    def choice(self) -> Choice:
        values = self.cleaned_data
        keys = {scheme.id: scheme.line(values[name]) for name, scheme in self.schemes.items() if values[name]}
        return Choice(values["operations"], values["server"], keys, values["headers"])
