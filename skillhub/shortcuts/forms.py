from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.accounts.models import User
from skillhub.chat.access import own_projects
from skillhub.chat.models import Turn
from skillhub.chat.setup import project_of
from skillhub.connectors.access import chat_models
from skillhub.core.forms import Multiline
from skillhub.core.prepared import all_ids
from skillhub.library import access as library
from skillhub.library.models import Skill
from skillhub.library.subscriptions import as_used
from skillhub.library.templatetags.skills import name_for
from skillhub.shortcuts.actions import MAX_NAME, Definition
from skillhub.shortcuts.models import Shortcut
from skillhub.shortcuts.schedules import PARTS, Repeat, Schedule

SKILLS_OFFERED = 300
_NAMING = ("team", "name", "description", "translations")
_BLANK = {"time": "09:00", "minute": 0, "day": 1}


def _id(label: Any) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(label=label, coerce=int, empty_value=None, required=False)


def _several(label: Any, **more: Any) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(
        label=label, coerce=int, required=False, widget=forms.CheckboxSelectMultiple, **more
    )


class ShortcutForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)
    prompt = Multiline(
        label=gettext_lazy("Prompt"),
        strip=False,
        help_text=gettext_lazy("Write {input} where each run should put a text of its own."),
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
    )
    default_input = Multiline(
        label=gettext_lazy("Default input"),
        required=False,
        strip=False,
        help_text=gettext_lazy("Stands in for {input} when a run gives none, as a scheduled one never does."),
        widget=forms.Textarea({"rows": 1, "dir": "auto"}),
    )
    tools = forms.NullBooleanField(
        label=gettext_lazy("Tools"),
        widget=forms.Select(
            choices=[("", gettext_lazy("Default")), (True, gettext_lazy("On")), (False, gettext_lazy("Off"))]
        ),
    )
    model, agent, project = _id(gettext_lazy("Model")), _id(gettext_lazy("Agent")), _id(gettext_lazy("Project"))
    skills = _several(gettext_lazy("Pinned skills"))

    repeat = forms.ChoiceField(
        label=gettext_lazy("Runs"), required=False, choices=[("", gettext_lazy("Only when I run it")), *Repeat.choices]
    )
    date = forms.DateField(
        label=gettext_lazy("Date"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    time = forms.TimeField(
        label=gettext_lazy("Time"), required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    minute = forms.IntegerField(label=gettext_lazy("Minute of the hour"), required=False, min_value=0, max_value=59)
    day = forms.IntegerField(label=gettext_lazy("Day of the month"), required=False, min_value=1, max_value=31)
    weekdays = _several(gettext_lazy("Days"), choices=[(at + 1, name) for at, name in WEEKDAYS_ABBR.items()])

    def __init__(self, data: QueryDict | None, user: User, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=_BLANK | initial)
        usable, pinned = library.usable_skills(user).only(*_NAMING), initial.get("skills", [])
        offered = all_ids(usable.exclude(pk__in=pinned)[:SKILLS_OFFERED])  # An index sorts ids without reading rows.
        skills = [*usable.filter(pk__in=pinned), *Skill.objects.filter(pk__in=offered).only(*_NAMING)]
        agents = as_used(library.visible_agents(user).only(*_NAMING), user)
        self._offer("skills", {each.pk: name_for(each, user) for each in as_used(skills, user)}, pinned)
        for name, blank, options in (
            ("model", _("Default"), {each.pk: str(each) for each in chat_models()}),
            ("agent", _("Default"), {each.pk: each.name for each in agents}),
            ("project", _("None"), {each.pk: each.name for each in own_projects(user)}),
        ):
            self._offer(name, {"": blank, **options}, [initial[name]] if initial.get(name) else [])

    def _offer(self, name: str, options: dict[Any, str], chosen: list[int]) -> None:
        """What is gone stays in the list, or saving would replace it unseen."""
        gone = {pk: _("(switched off, or gone)") for pk in chosen if pk not in options}
        self.fields[name].choices = list((gone | options).items())  # type: ignore[attr-defined]

    def clean(self) -> None:
        used = PARTS.get(self.cleaned_data.get("repeat", ""), ())
        for part in {part for parts in PARTS.values() for part in parts}.difference(used):
            self.errors.pop(part, None)  # Its field is hidden.

    @property
    def definition(self) -> Definition:
        given, schedule = self.cleaned_data, None
        if repeat := given["repeat"]:
            schedule = Schedule(repeat=repeat, **{part: given[part] for part in PARTS[repeat]})
        names = ("name", "prompt", "default_input", "tools", "model", "skills", "agent", "project")
        return Definition(**{name: given[name] for name in names}, schedule=schedule)


def as_initial(shortcut: Shortcut) -> dict[str, Any]:
    texts = {name: getattr(shortcut, name) for name in ("name", "prompt", "default_input", "tools")}
    ids = {name: getattr(shortcut, f"{name}_id") for name in ("model", "agent", "project")}
    schedule = shortcut.schedule.model_dump(exclude_none=True) if shortcut.schedule else {}
    return texts | ids | schedule | {"skills": shortcut.pinned}


def from_message(turn: Turn) -> dict[str, Any]:
    """With the skills that answered it pinned, so that a run does not depend on their being picked again."""
    chat, project = turn.chat, project_of(turn.chat)
    active = [each["id"] for each in turn.skills if each["id"]]
    return {
        "name": " ".join(turn.text.split())[:60].rstrip(),
        "prompt": turn.text,
        "tools": chat.tools,
        "model": turn.model_id,
        "agent": chat.agent_id,
        "project": project and project.pk,
        "skills": [] if chat.agent_id else list(library.usable_among(chat.owner, active, ())),
    }


class RunForm(forms.Form):
    input = Multiline(
        label=gettext_lazy("Input"), required=False, strip=False, widget=forms.Textarea({"rows": 3, "dir": "auto"})
    )
    request_id = forms.UUIDField(required=False, widget=forms.HiddenInput)
    linked = forms.BooleanField(required=False, widget=forms.HiddenInput)
