from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.core.forms import Multiline
from skillhub.transfer import addresses, uploads
from skillhub.transfer.models import Choice


class AddressForm(forms.Form):
    address = forms.CharField(
        label=gettext_lazy("Or give an address"),
        max_length=8000,
        help_text=gettext_lazy(
            "A GitHub repository, or a folder or file in one; or the address of any skill file or zip."
        ),
        widget=forms.TextInput(
            {
                "placeholder": "github.com/owner/repository",
                "inputmode": "url",
                "autocomplete": "off",
                "autocapitalize": "off",
            }
        ),
    )

    def clean_address(self) -> str:
        if not (url := addresses.whole(self.cleaned_data["address"])):
            raise ValidationError(_("Give an address that starts with https://, or a GitHub repository as owner/name."))
        return url


class PasteForm(forms.Form):
    text = Multiline(
        label=gettext_lazy("Or paste a skill file"),
        strip=False,
        widget=forms.Textarea(
            {"rows": 8, "class": "mono", "spellcheck": "false", "placeholder": "---\nname: …\ndescription: …\n---"}
        ),
    )

    def clean_text(self) -> bytes:
        """Checked here, while the text is still in its box."""
        data: bytes = self.cleaned_data["text"].encode()
        if problem := uploads.problem_with_pasted(data):
            raise ValidationError(problem)
        return data


class UploadForm(forms.Form):
    listing = forms.FileField()
    contents = forms.FileField(allow_empty_file=True)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        try:
            values["listing"] = uploads.read_listing(values["listing"], values["contents"].size)
        except (KeyError, ValueError):
            raise ValidationError(_("The upload was incomplete, or had too many files. Try a smaller part.")) from None
        return values


def chosen_in(posted: QueryDict) -> dict[int, Choice]:
    """Each item's select is named for its position."""
    fields = ((name.removeprefix("choice-"), posted[name]) for name in posted)
    return {
        int(at): Choice(str(value)) for at, value in fields if at.isdecimal() and len(at) < 9 and value in Choice.values
    }
