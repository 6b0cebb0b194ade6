import re

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from skillhub.accounts.models import User
from skillhub.core.forms import Multiline


class ProposeForm(forms.Form):
    note = Multiline(
        label=pgettext_lazy("on a proposal", "Note"),
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": gettext_lazy("What is it for, or what changed and why?")}),
    )
    seen = forms.CharField(required=False)


class ResponseForm(forms.Form):
    comment = Multiline(
        label=pgettext_lazy("noun", "Comment"),
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": gettext_lazy("Markdown works here.")}),
    )
    over = forms.IntegerField(required=False)  # The version that the page compared the proposal with.


class TagsForm(forms.Form):
    tags = forms.CharField(
        label=gettext_lazy("Tags"), required=False, help_text=gettext_lazy("Separate them with commas.")
    )

    def clean_tags(self) -> list[str]:
        return re.split("[,;，、]", self.cleaned_data["tags"])


class DeprecationForm(forms.Form):
    reason = forms.CharField(
        label=gettext_lazy("Why, or what to use instead"),
        help_text=gettext_lazy("It goes on working. Its users are notified, and see this wherever it is listed."),
    )


class EditorForm(forms.Form):
    email = forms.CharField(
        label=gettext_lazy("Add an editor"),
        widget=forms.EmailInput({"placeholder": gettext_lazy("A member's address")}),
    )

    def __init__(self, data: dict[str, str] | None, team_id: int | None) -> None:
        super().__init__(data)
        self._members = User.objects.filter(memberships__team=team_id)

    def clean_email(self) -> User:
        if not (member := self._members.filter(email=self.cleaned_data["email"].lower()).first()):
            raise forms.ValidationError(_("No member of this team has that address."))
        return member
