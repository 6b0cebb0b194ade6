import json
from itertools import zip_longest
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.core import guarded
from skillhub.core.forms import JsonObject, Multiline
from skillhub.tools import address
from skillhub.tools.actions import SAVED_HEADERS_STAY, Definition
from skillhub.tools.models import METHODS, CustomTool
from skillhub.tools.rows import NAME, PlacedRow, placed_rows_of, schema_of

_ASKING = {"default": None, "always": True, "never": False}


class ToolForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        help_text=gettext_lazy("Skills list the tool by this name. Letters, digits, - and _."),
        widget=forms.TextInput({"class": "mono", "placeholder": "track_parcel", "autocapitalize": "off"}),
    )
    description = Multiline(
        label=gettext_lazy("Description"),
        required=False,
        help_text=gettext_lazy("The model reads this to decide when to call it, and you see it when asked to approve."),
        widget=forms.Textarea({"rows": 2}),
    )
    method = forms.ChoiceField(label=gettext_lazy("Method"), choices=[(method, method) for method in METHODS])
    url = forms.CharField(
        label=gettext_lazy("Address"),
        help_text=gettext_lazy(
            "Arguments fill {placeholders}. By default the rest go in the query (GET) or a JSON body."
        ),
        widget=forms.TextInput(
            {"class": "mono", "placeholder": "https://api.example.com/parcels/{code}", "autocomplete": "off"}
        ),
    )
    parameters = JsonObject(
        label=gettext_lazy("JSON Schema"),
        required=False,
        help_text=gettext_lazy(
            'For choices and nested values, instead of the rows above. "x-in" says where a property goes.'
        ),
        widget=forms.Textarea({"rows": 8, "class": "mono"}),
    )
    headers = Multiline(
        label=gettext_lazy("Secret headers"),
        required=False,
        help_text=gettext_lazy(
            "One a line, or ?name=value for a key in the query. Stored encrypted, and never shown again."
        ),
        widget=forms.Textarea(
            {"rows": 2, "class": "mono", "placeholder": "Authorization: Bearer …", "autocomplete": "off"}
        ),
    )
    forget_headers = forms.BooleanField(label=gettext_lazy("Remove the saved headers"), required=False)
    asking = forms.ChoiceField(
        label=gettext_lazy("Ask me before it runs"),
        choices=[
            ("default", gettext_lazy("Unless the method is GET")),
            ("always", gettext_lazy("Always")),
            ("never", gettext_lazy("Never")),
        ],
    )
    reads_private = forms.BooleanField(label=gettext_lazy("Its results may be private"), required=False, initial=True)
    returns_outside = forms.BooleanField(
        label=gettext_lazy("Its results may hold text by strangers"), required=False, initial=True
    )
    sends_out = forms.BooleanField(
        label=gettext_lazy("Its arguments leave your own systems"), required=False, initial=True
    )

    def __init__(self, data: QueryDict | None, tool: CustomTool | None, name: str = "") -> None:
        super().__init__(data, initial={"name": name})
        self.tool, self.rows = tool, [PlacedRow()]
        if tool:
            self._show(tool)
        if not (tool and tool.headers):
            del self.fields["forget_headers"]
        if data:
            columns = [map(str.strip, data.getlist(f"parameter_{column}")) for column in PlacedRow._fields]
            self.rows = [PlacedRow(*cells) for cells in zip_longest(*columns, fillvalue="")]

    def _show(self, tool: CustomTool) -> None:
        rows = placed_rows_of(tool.parameters)
        self.rows = rows or []
        shown = ("name", "description", "method", "reads_private", "returns_outside", "sends_out")
        self.initial = {name: getattr(tool, name) for name in shown} | {
            "parameters": "" if rows is not None else json.dumps(tool.parameters, indent=2, ensure_ascii=False),
            "asking": "default" if tool.risky == (tool.method != "GET") else "always" if tool.risky else "never",
        }
        url = self.fields["url"]
        url.required, url.widget.attrs["placeholder"] = False, f"{tool.origin}/…"
        url.help_text = _("The saved address is hidden, because it may hold a key. Leave this empty to keep it.")
        if tool.headers:
            names = ", ".join(address.read_secrets(tool.headers).names)
            self.fields["headers"].help_text = _("Saved: %(names)s. Leave this empty to keep them.") % {"names": names}

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        rows = [row for row in self.rows if row.name or row.description]
        names = [row.name for row in rows]
        if not all(NAME.fullmatch(name) for name in names):
            self.add_error(None, _("Each parameter needs a name, made of letters, digits, - and _."))
        elif len(set(names)) < len(names):
            self.add_error(None, _("Two parameters have the same name."))
        if rows and values.get("parameters"):
            self.add_error("parameters", _("Give the parameters as rows or as a JSON Schema, not both."))
        values["parameters"] = values.get("parameters") or schema_of(rows)
        forget = values.pop("forget_headers", False)
        if self.tool:
            values["url"] = values.get("url") or self.tool.url
            if self.tool.headers and not (values.get("headers") or forget):
                values["headers"] = self.tool.headers
                if guarded.origin(values["url"]) not in ("", self.tool.origin):
                    self.add_error("headers", _(SAVED_HEADERS_STAY))
        return values

    def definition(self) -> Definition:
        values = dict(self.cleaned_data)
        return Definition(risky=_ASKING[values.pop("asking")], **values)
