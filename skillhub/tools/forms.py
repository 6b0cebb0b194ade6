import json
import re
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from skillhub.core import guarded
from skillhub.core.forms import JsonObject, Multiline
from skillhub.engine.schema import Json
from skillhub.tools import address
from skillhub.tools.actions import Definition
from skillhub.tools.models import METHODS, CustomTool

TYPES = {"string": "Text", "number": "Number", "integer": "Whole number", "boolean": "Yes or no"}
_ASKING = {"default": None, "always": True, "never": False}


class Row(NamedTuple):
    """One simple parameter. Anything richer is written as JSON Schema."""

    name: str = ""
    type: str = "string"
    need: str = "required"
    description: str = ""


def schema_of(rows: list[Row]) -> Json:
    properties = {
        row.name: {"type": row.type} | ({"description": row.description} if row.description else {}) for row in rows
    }
    required = [row.name for row in rows if row.need == "required"]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def rows_of(schema: Json) -> list[Row] | None:
    """None if rows would lose part of the schema."""
    required = schema.get("required", [])
    rows = [
        Row(name, each["type"], "required" if name in required else "optional", each.get("description", ""))
        for name, each in schema["properties"].items()
        if isinstance(each, dict) and each.get("type") in list(TYPES)
    ]
    return rows if schema_of(rows) == {"required": []} | schema else None


class ToolForm(forms.Form):
    name = forms.CharField(
        help_text="Skills list the tool by this name. Letters, digits, - and _.",
        widget=forms.TextInput({"class": "mono", "placeholder": "track_parcel", "autocapitalize": "off"}),
    )
    description = Multiline(
        required=False,
        help_text="The model reads this to decide when to call it, and you see it when asked to approve.",
        widget=forms.Textarea({"rows": 2}),
    )
    method = forms.ChoiceField(choices=[(method, method) for method in METHODS])
    url = forms.CharField(
        label="Address",
        help_text="Arguments fill {placeholders}. The rest go in the query for GET, and in a JSON body otherwise.",
        widget=forms.TextInput(
            {"class": "mono", "placeholder": "https://api.example.com/parcels/{code}", "autocomplete": "off"}
        ),
    )
    parameters = JsonObject(
        label="JSON Schema",
        required=False,
        help_text="For lists, choices and nested values. Use either this or the rows above.",
        widget=forms.Textarea({"rows": 8, "class": "mono"}),
    )
    headers = Multiline(
        label="Secret headers",
        required=False,
        help_text="One a line. Stored encrypted, and never shown to you or the model again.",
        widget=forms.Textarea(
            {"rows": 2, "class": "mono", "placeholder": "Authorization: Bearer …", "autocomplete": "off"}
        ),
    )
    forget_headers = forms.BooleanField(label="Remove the saved headers", required=False)
    asking = forms.ChoiceField(
        label="Ask me before it runs",
        choices=[("default", "Unless the method is GET"), ("always", "Always"), ("never", "Never")],
    )
    reads_private = forms.BooleanField(label="Its results may be private", required=False, initial=True)
    returns_outside = forms.BooleanField(label="Its results may hold text by strangers", required=False, initial=True)
    sends_out = forms.BooleanField(label="Its arguments leave your own systems", required=False, initial=True)

    def __init__(self, data: QueryDict | None, tool: CustomTool | None, name: str = "") -> None:
        super().__init__(data, initial={"name": name})
        self.tool, self.rows = tool, [Row()]
        if tool:
            self._show(tool)
        if not (tool and tool.headers):
            del self.fields["forget_headers"]
        if data:
            columns = [map(str.strip, data.getlist(f"parameter_{column}")) for column in Row._fields]
            self.rows = [Row(*cells) for cells in zip(*columns, strict=False)]

    def _show(self, tool: CustomTool) -> None:
        rows = rows_of(tool.parameters)
        self.rows = rows or []
        shown = ("name", "description", "method", "reads_private", "returns_outside", "sends_out")
        self.initial = {name: getattr(tool, name) for name in shown} | {
            "parameters": "" if rows is not None else json.dumps(tool.parameters, indent=2, ensure_ascii=False),
            "asking": "default" if tool.risky == (tool.method != "GET") else "always" if tool.risky else "never",
        }
        url = self.fields["url"]
        url.required, url.widget.attrs["placeholder"] = False, f"{tool.origin}/…"
        url.help_text = "The saved address is hidden, because it may hold a key. Leave this empty to keep it."
        if tool.headers:
            names = ", ".join(address.read_headers(tool.headers))
            self.fields["headers"].help_text = f"Saved: {names}. Leave this empty to keep them."

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        rows = [row for row in self.rows if row.name or row.description]
        names = [row.name for row in rows]
        if not all(re.fullmatch(r"[\w.\[\]$-]{1,64}", name) for name in names):
            self.add_error(None, "Each parameter needs a name, made of letters, digits, - and _.")
        elif len(set(names)) < len(names):
            self.add_error(None, "Two parameters have the same name.")
        if rows and values.get("parameters"):
            self.add_error("parameters", "Give the parameters as rows or as a JSON Schema, not both.")
        values["parameters"] = values.get("parameters") or schema_of(rows)
        forget = values.pop("forget_headers", False)
        if self.tool:
            values["url"] = values.get("url") or self.tool.url
            if self.tool.headers and not (values.get("headers") or forget):
                values["headers"] = self.tool.headers
                if guarded.origin(values["url"]) not in ("", self.tool.origin):
                    self.add_error("headers", "Saved headers never go to another server. Enter or remove them.")
        return values

    def definition(self) -> Definition:
        values = dict(self.cleaned_data)
        return Definition(risky=_ASKING[values.pop("asking")], **values)
