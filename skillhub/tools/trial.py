"""The Test button: one real call of a tool that need not be saved, with a field for each parameter."""

import json
import time
import uuid
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from django import forms
from django.http import QueryDict
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from skillhub.core.database import release_connection
from skillhub.core.forms import Multiline
from skillhub.core.text import clip, load_json
from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list, as_text
from skillhub.tools import styles
from skillhub.tools.base import MAX_RESULT, OutcomeUnknown, ToolContext, ToolError
from skillhub.tools.http import HttpTool
from skillhub.tools.models import CustomTool


@dataclass(frozen=True)
class Outcome:
    level: str
    headline: str
    text: str
    milliseconds: int


class Trial(forms.Form):
    def __init__(self, row: CustomTool, data: QueryDict) -> None:
        self.row, self.tool = row, HttpTool(row)
        self.outcome: Outcome | None = None
        # A request goes only as the panel announced it. The form above may have changed since, from GET to DELETE.
        announced = repr([row.method, row.origin, list(row.parameters["properties"])])
        self.seal = salted_hmac("skillhub.tools.trial", announced, algorithm="sha256").hexdigest()
        self.is_stale = data.get("send", self.seal) != self.seal
        super().__init__(data if data.get("send") == self.seal else None, prefix="argument")
        self.rules = {name: as_dict(rules) for name, rules in row.parameters["properties"].items()}
        for name, rules in self.rules.items():
            self.fields[name] = _field(name, rules, name in row.parameters.get("required", []))
            self.initial[name] = data.get(self.add_prefix(name), "")

    def clean(self) -> Json:
        arguments: Json = {}
        for name, typed in list(self.cleaned_data.items()):
            try:
                arguments |= {name: _value(typed, self.rules[name])} if typed else {}
            except ValueError as error:
                self.add_error(name, str(error))
        return arguments

    def attempt(self) -> Self:
        if self.is_valid():
            try:
                self.tool.checked_plan(self.row.owner, self.cleaned_data)
            except ToolError as error:
                self.add_error(None, str(error))
            else:
                self.outcome = self._send()
        return self

    def _send(self) -> Outcome:
        release_connection()
        started, headline = time.monotonic(), _("No reply")
        try:
            response = self.tool.send(ToolContext(uuid.uuid4(), self.tool.seconds, self.row.owner), self.cleaned_data)
            headline = f"HTTP {response.status}"
            level, text = "success", self.tool.result(response)
        except OutcomeUnknown as error:
            level, text = (
                "warning",
                _("%(error)s\nIt is not known whether it took effect. Check before you send it again.")
                % {"error": error},
            )
        except ToolError as error:
            level, text = "error", str(error)
        text = clip(text, MAX_RESULT).removeprefix(headline).lstrip("\n.: ")
        return Outcome(level, headline, text, round((time.monotonic() - started) * 1000))


def _types(rules: Json) -> list[Any]:
    return as_list(rules.get("type")) or [rules.get("type")]


def _options(rules: Json) -> dict[str, Any]:
    options = rules.get("enum") or ([True, False] if "boolean" in _types(rules) else [])
    return {styles.as_text(option): option for option in options if option not in (None, "")}


def _field(name: str, rules: Json, required: bool) -> forms.Field:
    label = name if required else f"{name} (optional)"
    field = partial(Multiline, label=label, required=required, strip=False, help_text=as_text(rules.get("description")))
    if options := _options(rules):
        return field(widget=forms.Select(choices=[(text, text) for text in ("", *options)]))
    examples = {"array": json.dumps(["one", "two"]), "object": json.dumps({"name": "value"})}
    example = next((examples[kind] for kind in _types(rules) if kind in examples), "")
    return field(widget=forms.Textarea({"rows": 1, "class": "mono", "placeholder": example}))


def _value(typed: str, rules: Json) -> Any:
    if typed in (options := _options(rules)):
        return options[typed]
    if "string" in (types := _types(rules)):
        return typed
    try:
        return load_json(typed)
    except ValueError as error:
        if types == [None]:  # Any value may do, so what is not JSON is text.
            return typed
        numeric = "number" in types or "integer" in types
        raise ValueError(
            _("Enter a number, such as 2.") if numeric else _("This is not valid JSON: %(error)s.") % {"error": error}
        ) from None
