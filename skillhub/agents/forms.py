from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext, gettext_lazy

from skillhub.accounts.models import User
from skillhub.connectors.access import chat_models
from skillhub.core.forms import Multiline
from skillhub.core.text import whole_number
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.library.subscriptions import as_used
from skillhub.skillformat.agents import AgentFile


def ticked(data: QueryDict, user: User) -> list[Skill]:
    """One that went while the page was open is left out, so that what was typed is kept."""
    ids = [whole_number(each) or 0 for each in data.getlist("skills")]
    return as_used(agents.among(user, ids), user)


class AgentForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"))
    description = forms.CharField(
        label=gettext_lazy("Description"),
        required=False,
        help_text=gettext_lazy("For people who choose an agent. The model does not see it."),
    )
    role = Multiline(
        label=gettext_lazy("Role prompt"),
        widget=forms.Textarea({"rows": 8, "placeholder": gettext_lazy("You are a helpful travel assistant.")}),
    )
    model = forms.ModelChoiceField(chat_models(), label=gettext_lazy("Model"), required=False)
    based_on = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, file: AgentFile, based_on: int | None) -> None:
        initial: dict[str, Any] = {"name": file.name, "description": file.description, "role": file.role}
        super().__init__(data, initial=initial | {"model": file.model and file.model.id, "based_on": based_on})
        self.fields["model"].empty_label = gettext("Whichever the chat has")  # type: ignore[attr-defined]

    def file(self, skills: list[Skill]) -> AgentFile:
        values = self.cleaned_data
        return agents.compose(values["name"], values["role"], values["description"], values["model"], skills)
