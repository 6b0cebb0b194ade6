from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.core import guarded
from skillhub.core.forms import AS_CODE, Multiline
from skillhub.tools import address
from skillhub.tools.actions import SAVED_HEADERS_STAY
from skillhub.tools.mcp.actions import Details
from skillhub.tools.mcp.models import SWITCHES, Server


class ServerForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=40,
        help_text=gettext_lazy("The names of its tools start with this, as in tracker_create_issue."),
        widget=forms.TextInput({"placeholder": "Tracker"}),
    )
    url = forms.CharField(
        label=gettext_lazy("Address"),
        help_text=gettext_lazy(
            "Its streamable HTTP endpoint. If the server wants a sign-in, you are offered one next."
        ),
        widget=forms.TextInput(AS_CODE | {"placeholder": "https://mcp.example.com/mcp"}),
    )
    headers = Multiline(
        label=gettext_lazy("Secret headers"),
        required=False,
        help_text=gettext_lazy(
            "Only if the server gave you a key. One a line. Stored encrypted, and never shown again."
        ),
        widget=forms.Textarea(AS_CODE | {"rows": 2, "placeholder": "Authorization: Bearer …"}),
    )
    forget_headers = forms.BooleanField(label=gettext_lazy("Remove the saved headers"), required=False)
    client_id = forms.CharField(
        label=gettext_lazy("Client id"), required=False, max_length=2000, widget=forms.TextInput(AS_CODE)
    )
    client_secret = forms.CharField(
        label=gettext_lazy("Client secret"),
        required=False,
        max_length=2000,
        help_text=gettext_lazy("Leave it empty for a public client."),
        widget=forms.TextInput(AS_CODE),
    )
    forget_client = forms.BooleanField(label=gettext_lazy("Remove the saved client"), required=False)

    def __init__(self, data: QueryDict | None, server: Server | None, origin: str = "") -> None:
        super().__init__(data, initial={"name": server.name} if server else {})
        self.server = server
        if not server and (origin := guarded.origin(origin)):
            self.initial["url"] = f"{origin}/mcp"
            self.fields["url"].help_text = _(
                "A team's tool runs at this server. Check the path against its own manual."
            )
        if server:
            url = self.fields["url"]
            url.required, url.widget.attrs["placeholder"] = False, f"{server.origin}/…"
            url.help_text = _("The saved address is hidden, because it may hold a key. Leave this empty to keep it.")
            self.fields["name"].help_text = _("The tools that it already has keep their names.")
        if server and server.headers:
            names = ", ".join(address.read_headers(server.headers))
            self.fields["headers"].help_text = _("Saved: %(names)s. Leave this empty to keep them.") % {"names": names}
        else:
            del self.fields["forget_headers"]
        if server and server.client_id:
            self.fields["client_id"].help_text = _("A client is saved. Leave both fields empty to keep it.")
        else:
            del self.fields["forget_client"]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        forget_headers, forget_client = values.pop("forget_headers", False), values.pop("forget_client", False)
        if not (server := self.server):
            return values
        values["url"] = values.get("url") or server.url
        moved = guarded.origin(values["url"]) not in ("", server.origin)
        if server.headers and not (values.get("headers") or forget_headers):
            values["headers"] = server.headers
            if moved:
                self.add_error("headers", _(SAVED_HEADERS_STAY))
        if server.client_id and not (values.get("client_id") or forget_client):
            values["client_id"] = server.client_id
            values["client_secret"] = values.get("client_secret") or server.client_secret
            if moved:
                self.add_error("client_id", _("A saved client never goes to another server. Enter or remove it."))
        return values

    def details(self) -> Details:
        return Details(**self.cleaned_data)


class SwitchForm(forms.Form):
    switch = forms.ChoiceField(choices=SWITCHES.items())
    on = forms.BooleanField(required=False)
    version = forms.IntegerField()
