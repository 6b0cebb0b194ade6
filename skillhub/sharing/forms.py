import re

from django import forms

from skillhub.accounts.models import User
from skillhub.core.forms import Multiline


class ProposeForm(forms.Form):
    note = Multiline(
        label="Note",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "What is it for, or what changed and why?"}),
    )
    seen = forms.CharField(required=False)


class ResponseForm(forms.Form):
    comment = Multiline(
        label="Comment", required=False, widget=forms.Textarea({"rows": 3, "placeholder": "Markdown works here."})
    )
    over = forms.IntegerField(required=False)  # The version that the page compared the proposal with.


class TagsForm(forms.Form):
    tags = forms.CharField(required=False, help_text="Separate them with commas.")

    def clean_tags(self) -> list[str]:
        return re.split("[,;，、]", self.cleaned_data["tags"])


class DeprecationForm(forms.Form):
    reason = forms.CharField(
        label="Why, or what to use instead",
        help_text="It goes on working. Its users are notified, and see this wherever it is listed.",
    )


class EditorForm(forms.Form):
    email = forms.CharField(label="Add an editor", widget=forms.EmailInput({"placeholder": "A member's address"}))

    def __init__(self, data: dict[str, str] | None, team_id: int | None) -> None:
        super().__init__(data)
        self._members = User.objects.filter(memberships__team=team_id)

    def clean_email(self) -> User:
        if not (member := self._members.filter(email=self.cleaned_data["email"].lower()).first()):
            raise forms.ValidationError("No member of this team has that address.")
        return member
