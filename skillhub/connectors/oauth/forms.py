import re
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.connectors.models import OAuthClient
from skillhub.connectors.oauth.providers import GUID, Provider
from skillhub.core.forms import AS_CODE


class ClientForm(forms.Form):
    client_id = forms.CharField(label=gettext_lazy("Client ID"), max_length=300, widget=forms.TextInput(AS_CODE))
    tenant = forms.RegexField(
        r"^[A-Za-z0-9][A-Za-z0-9.-]*\Z",
        label=gettext_lazy("Tenant"),
        strip=True,
        required=False,
        max_length=253,
        widget=forms.TextInput(AS_CODE),
        help_text=gettext_lazy(
            "For an app of one organisation, its directory (tenant) ID or its domain. Otherwise common, "
            "organizations or consumers, to match the accounts that may use it."
        ),
        error_messages={"invalid": gettext_lazy("Give the tenant's ID or domain alone, with no spaces or slashes.")},
    )
    secret = forms.RegexField(
        r"^[!-~]+\Z",
        strip=True,
        label=gettext_lazy("Client secret"),
        required=False,
        max_length=1000,
        # The server never sends a secret back, so the browser keeps the field when the form returns with an error.
        widget=forms.PasswordInput({"autocomplete": "new-password", "hx-preserve": True}),
        error_messages={"invalid": gettext_lazy("A secret has no spaces or accents. Copy it again.")},
    )
    is_public = forms.BooleanField(label=gettext_lazy("This is a public client, with no secret"), required=False)

    def __init__(self, data: QueryDict | None, provider: Provider) -> None:
        self.provider, self.stored = provider, OAuthClient.objects.filter(pk=provider.name).first()
        super().__init__(data, initial={"tenant": provider.default_tenant})
        self.fields["client_id"].widget.attrs["placeholder"] = provider.client_id_example
        if stored := self.stored:
            self.initial = {"client_id": stored.client_id, "tenant": stored.tenant, "is_public": not stored.secret}
            self.fields["secret"].help_text = _("One is stored. Leave this empty to keep it.") if stored.secret else ""
        if not provider.default_tenant:
            del self.fields["tenant"]
        if not provider.allows_public_client:
            del self.fields["is_public"]

    def clean_client_id(self) -> str:
        client_id = str(self.cleaned_data["client_id"])
        if not re.fullmatch(self.provider.client_id_pattern, client_id, re.ASCII | re.IGNORECASE):
            raise forms.ValidationError(
                _("A client ID looks like %(client_id_example)s.")
                % {"client_id_example": self.provider.client_id_example}
            )
        # An ID token names its client in lower case, and must match exactly.
        return client_id.lower() if re.fullmatch(GUID, client_id.lower()) else client_id

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        secret, is_public = data["secret"], data.get("is_public")
        if is_public and secret:
            self.add_error("secret", _("A public client must not have a secret. Empty this, or untick the box."))
        elif re.fullmatch(GUID, secret.lower()):
            self.add_error("secret", _("That is an ID, not the secret itself. Copy the secret's Value."))
        elif not is_public and not secret:
            secret = self.stored.secret if self.stored and self.stored.client_id == data["client_id"] else ""
            if not secret:
                self.add_error("secret", _("Enter the secret of this client."))
        tenant = data.get("tenant") or self.provider.default_tenant
        return {"client_id": data["client_id"], "secret": secret, "tenant": tenant.lower()}
