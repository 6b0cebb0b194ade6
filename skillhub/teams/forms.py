"""The fields of the team pages. The actions check the values, for the API as well."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy, pgettext_lazy

from skillhub.core.forms import AS_TYPED
from skillhub.teams import access
from skillhub.teams.actions import MAX_NAME
from skillhub.teams.models import Block


def _text(**attributes: Any) -> forms.TextInput:
    return forms.TextInput(AS_TYPED | attributes)


class TeamForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"), widget=forms.TextInput({"autocomplete": "off", "maxlength": MAX_NAME})
    )


class SettingsForm(TeamForm):
    review_required = forms.BooleanField(
        label=gettext_lazy("Review changes before they are published"),
        required=False,
        help_text=gettext_lazy(
            "A team of one is never made to wait. Even with review off, an update that gains power reaches only "
            "those who accept it."
        ),
    )
    tests_required = forms.BooleanField(
        label=gettext_lazy("Publish only what has passed its tests"),
        required=False,
        help_text=gettext_lazy(
            "Every case of a proposal must pass, and it must take no message away from another skill. "
            "This holds for a team of one, and for mirrors."
        ),
    )


class DeleteForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Type the team's name to delete it"), widget=_text())


class AddForm(forms.Form):
    email = forms.CharField(label=gettext_lazy("Email"), widget=_text(inputmode="email", placeholder="ada@example.com"))
    role = forms.CharField(label=pgettext_lazy("in a team", "Role"))

    def __init__(self, data: Any, own_role: str) -> None:
        super().__init__(data)
        choices = [(role.value, role.label) for role in access.roles_to_offer(own_role)]
        self.fields["role"].widget = forms.Select(choices=choices)


class InvitationForm(AddForm):
    email = forms.CharField(
        label=gettext_lazy("Only for this address (optional)"),
        required=False,
        widget=_text(inputmode="email"),
        help_text=gettext_lazy("Skillhub sends no mail: pass the link on yourself. A link for one address works once."),
    )
    days = forms.IntegerField(
        label=gettext_lazy("Expires in"),
        initial=7,
        widget=forms.Select(
            choices=[(1, gettext_lazy("1 day")), (7, gettext_lazy("7 days")), (30, gettext_lazy("30 days"))]
        ),
    )
    single_use = forms.TypedChoiceField(
        label=gettext_lazy("Works for"),
        choices=[("one", gettext_lazy("One person")), ("many", gettext_lazy("Many people"))],
        coerce=lambda who: who == "one",
    )


class BlockForm(forms.Form):
    # No default: web_search is a valid name for a host too, and would then block nothing.
    kind = forms.ChoiceField(label=gettext_lazy("Kind"), choices=[("", gettext_lazy("Choose…")), *Block.Kind.choices])
    value = forms.CharField(
        label=gettext_lazy("Names"),
        widget=forms.Textarea({"rows": 1, "autocapitalize": "none", "spellcheck": "false", "data-enter-submits": True}),
        help_text=gettext_lazy(
            "One or several, such as example.com or web_search. A host covers all the names below it."
        ),
    )
