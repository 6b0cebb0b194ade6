from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from skillhub import skillformat
from skillhub.core.forms import Multiline
from skillhub.library.binding import BoundSkill
from skillhub.skillformat import tool_key
from skillhub.tools.base import Tool


@dataclass(frozen=True)
class ToolChoice:
    name: str  # As the skill's file spells it, or would.
    tool: Tool | None  # None: the file lists it, but there is no such tool.


class SaveForm(forms.Form):
    """What both ways of writing a skill share. `cleaned_data["text"]` is the whole file."""

    enabled = forms.BooleanField(label="Switched on", required=False, help_text="Chats may pick it up by themselves.")
    based_on = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, bound: BoundSkill | None, tools: list[Tool]) -> None:
        super().__init__(data, initial={"enabled": True})
        self.skill = bound.skill if bound else None
        if skill := self.skill:
            file = skill.file
            self.initial = {name: getattr(file, name) for name in ("name", "description", "instructions", "text")}
            self.initial |= {"tools": list(file.tools), "based_on": skill.version.number, "enabled": skill.enabled}


class FileForm(SaveForm):
    text = Multiline(
        label="Skill file",
        strip=False,
        help_text="A SKILL.md with frontmatter, or a file that starts with “# Name” and has “## Instructions” and "
        "“## Tools” sections.",
        widget=forms.Textarea({"rows": 20, "class": "mono", "spellcheck": "false"}),
    )


class FieldsForm(SaveForm):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"placeholder": "Parcel desk"}))
    description = Multiline(
        required=False,
        help_text="What it does and when to use it, in the words people would type. Messages are matched against this.",
        widget=forms.Textarea({"rows": 2, "placeholder": "Tracks parcels and deliveries, and reports lost post."}),
    )
    instructions = Multiline(
        strip=False,
        required=False,
        help_text="Markdown, written to the model: when to call which tool, what to ask first, what never to invent.",
        widget=forms.Textarea({"rows": 12, "class": "mono"}),
    )
    tools = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def __init__(self, data: QueryDict | None, bound: BoundSkill | None, tools: list[Tool]) -> None:
        super().__init__(data, bound, tools)
        by_key = {tool_key(tool.name): tool for tool in reversed(tools)}
        self.choices = []
        if bound:
            for name in bound.skill.file.tools:
                self.choices.append(ToolChoice(name, bound.tools.get(name) or by_key.get(tool_key(name))))
        taken = {tool_key(choice.name) for choice in self.choices} | {c.tool.ref for c in self.choices if c.tool}
        self.choices += [
            ToolChoice(tool.name, tool) for key, tool in sorted(by_key.items()) if not taken & {key, tool.ref}
        ]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            fields = {name: values[name] for name in ("name", "description", "instructions", "tools")}
            try:
                values["text"] = (
                    skillformat.edit(self.skill.version.text, **fields) if self.skill else skillformat.compose(**fields)
                )
            except skillformat.SkillFileError as error:
                raise ValidationError(str(error)) from None
        return values
