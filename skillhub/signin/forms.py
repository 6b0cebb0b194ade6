import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import DomainNameValidator
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.accounts.forms import NameField, email_field, new_password_field
from skillhub.connectors.oauth.forms import ClientForm
from skillhub.connectors.oauth.providers import GUID
from skillhub.core.forms import AS_CODE
from skillhub.signin.models import Provider
from skillhub.signin.providers import BRANDS


class SignUpForm(forms.Form):
    email = email_field()
    name = NameField()
    password = new_password_field(is_kept=True)

    def __init__(self, data: QueryDict | None, fixed_address: str) -> None:
        super().__init__(data, initial={"email": fixed_address})
        self.fields["email"].disabled = bool(fixed_address)


class OpenSignUpForm(forms.Form):
    is_open = forms.BooleanField(label=gettext_lazy("People can sign up without an invitation"), required=False)
    domains = forms.CharField(
        label=gettext_lazy("Only with a verified address at"),
        required=False,
        max_length=5000,
        widget=forms.TextInput(AS_CODE | {"placeholder": "example.com, example.org"}),
        help_text=gettext_lazy("Empty: anyone who can reach this server. A subdomain needs its own entry."),
    )

    def clean_domains(self) -> list[str]:
        domains = [each.lstrip("@") for each in re.findall(r"[^\s,;]+", self.cleaned_data["domains"].lower())]
        for each in domains:
            try:
                DomainNameValidator(accept_idna=False)(each)
            except ValidationError:
                raise ValidationError(
                    _('"%(domain)s" is not a domain such as example.com.') % {"domain": each}
                ) from None
        return list(dict.fromkeys(each.rstrip(".") for each in domains))


class ProviderForm(forms.Form):
    title = forms.CharField(
        label=gettext_lazy("Name"), max_length=60, help_text=gettext_lazy("The button will say “Continue with” this.")
    )
    issuer = forms.CharField(
        label=gettext_lazy("Issuer"),
        max_length=500,
        widget=forms.TextInput(AS_CODE | {"placeholder": "https://id.example.com/realms/staff"}),
        help_text=gettext_lazy("Saving reads its OpenID configuration and checks it."),
    )
    client_id, tenant, secret = (ClientForm.base_fields[name] for name in ("client_id", "tenant", "secret"))
    is_on = forms.BooleanField(label=gettext_lazy("People can sign in with this"), required=False)

    def __init__(self, data: QueryDict | None, provider: Provider) -> None:
        shown = {name: getattr(provider, name) for name in ("title", "issuer", "client_id", "is_on")}
        super().__init__(data, initial=shown | {"tenant": provider.tenant or "common"})
        self.provider = provider
        self.fields["secret"].help_text = _("One is stored. Leave this empty to keep it.") if provider.secret else ""
        if provider.name in BRANDS:
            del self.fields["title"], self.fields["issuer"]
        if provider.name != "microsoft":
            del self.fields["tenant"]

    def clean(self) -> dict[str, Any]:
        data, stored = self.cleaned_data, self.provider
        if self.errors:
            return data
        if stored.name == "microsoft":  # An ID token names its client in lower case.
            data |= {"client_id": data["client_id"].lower(), "tenant": data["tenant"].lower() or "common"}
            if re.fullmatch(GUID, data["secret"].lower()):
                self.add_error("secret", _("That is an ID, not the secret itself. Copy the secret's Value."))
                return data
        # A stored secret is never sent to another issuer.
        if (data["client_id"], data.get("issuer", stored.issuer)) == (stored.client_id, stored.issuer):
            data["secret"] = data["secret"] or stored.secret
        if not data["secret"]:
            self.add_error("secret", _("Enter the secret of this client."))
        return data
