import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.core.forms import AS_CODE, Multiline
from skillhub.core.text import load_json
from skillhub.engine.schema import Json
from skillhub.tools.rows import TYPES, Row, schema_of
from skillhub.tools.sandbox.actions import Definition
from skillhub.tools.sandbox.models import ShellTool


def _rows_of(schema: Json) -> list[Row]:
    required = schema.get("required", [])
    return [
        Row(name, rules["type"], "required" if name in required else "optional", rules.get("description", ""))
        for name, rules in schema["properties"].items()
    ]


class ShellToolForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        help_text=gettext_lazy("Skills list the tool by this name. Letters, digits, - and _."),
        widget=forms.TextInput(AS_CODE | {"placeholder": "count_words"}),
    )
    description = Multiline(
        label=gettext_lazy("Description"),
        required=False,
        help_text=gettext_lazy("The model reads this to decide when to call it, and you see it when asked to approve."),
        widget=forms.Textarea({"rows": 2}),
    )
    command = Multiline(
        label=gettext_lazy("Command"),
        help_text=gettext_lazy(
            "POSIX shell, with a {placeholder} for each parameter. A value is always one word of data, so "
            "it needs no quotes."
        ),
        widget=forms.Textarea(AS_CODE | {"rows": 4, "placeholder": "printf %s {text} | wc -w"}),
    )
    takes_files = forms.BooleanField(
        label=gettext_lazy("The model can give it files from my workspace"), required=False
    )

    def __init__(self, data: QueryDict | None, tool: ShellTool | None, name: str = "") -> None:
        super().__init__(
            data, initial={each: getattr(tool, each) for each in self.base_fields} if tool else {"name": name}
        )
        self.rows = _rows_of(tool.parameters) if tool else [Row()]
        if data:
            columns = [map(str.strip, data.getlist(f"parameter_{column}")) for column in Row._fields]
            self.rows = [Row(*cells) for cells in zip(*columns, strict=False)]

    @property
    def filled_rows(self) -> list[Row]:
        return [row for row in self.rows if row.name or row.description]

    def clean(self) -> dict[str, Any]:
        names = [row.name for row in self.filled_rows]
        if not all(re.fullmatch(r"[\w-]{1,64}", row.name) and row.type in TYPES for row in self.filled_rows):
            raise ValidationError(_("Each parameter needs a name, made of letters, digits, - and _."))
        if len(set(names)) < len(names):
            raise ValidationError(_("Two parameters have the same name."))
        return self.cleaned_data

    def definition(self) -> Definition:
        return Definition(parameters=schema_of(self.filled_rows), **self.cleaned_data)


class _Value(Multiline):
    default_error_messages = {"required": gettext_lazy("Give a value to test with.")}

    def __init__(self, row: Row) -> None:
        choices = [("", ""), ("true", _("Yes")), ("false", _("No"))]
        widget = forms.Select(choices=choices) if row.type == "boolean" else forms.Textarea(AS_CODE | {"rows": 1})
        super().__init__(label=row.name, required=row.need == "required", strip=False, widget=widget)
        self.is_text = row.type == "string"

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return text if self.is_text or not text else load_json(text)
        except ValueError:
            raise ValidationError(_("Enter a number, such as 1200 or 0.5.")) from None


class TrialForm(forms.Form):
    """Values to test a tool with. It shares the page's one form, so the browser must not insist on them."""

    prefix, use_required_attribute = "trial", False

    def __init__(self, data: QueryDict | None, rows: list[Row], *, takes_files: bool) -> None:
        super().__init__(data)
        self.takes_files = takes_files
        self.fields = {row.name: _Value(row) for row in rows}
        if takes_files:
            hint, widget = _("Paths in your workspace, one a line."), forms.Textarea(AS_CODE | {"rows": 1})
            self.fields["files"] = Multiline(label="files", required=False, help_text=hint, widget=widget)

    def arguments(self) -> Json:
        values = {name: value for name, value in self.cleaned_data.items() if value != ""}
        if self.takes_files and "files" in values:
            values["files"] = [line for line in values["files"].split("\n") if line.strip()]
        return values
