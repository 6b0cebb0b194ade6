import json
from typing import Any

from django import forms
from django.http import QueryDict

from skillhub.core.forms import Multiline
from skillhub.core.text import load_json, with_unix_lines
from skillhub.engine.schema import Json


class MessageForm(forms.Form):
    text = Multiline(
        label="Edit your message",
        strip=False,
        widget=forms.Textarea({"rows": 3, "autofocus": True, "data-enter-submits": True}),
    )


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


class ArgumentsForm(forms.Form):
    """A field for each argument of a call, and for each one that the model left out."""

    def __init__(self, data: QueryDict | None, arguments: Json, schema: Json, prefix: str) -> None:
        super().__init__(data, auto_id=f"{prefix}-%s")
        self.arguments, self.required = arguments, schema.get("required", [])
        self.rules: dict[str, Json] = {name: {} for name in arguments} | {
            name: rules if isinstance(rules, dict) else {} for name, rules in schema.get("properties", {}).items()
        }
        for at, (name, rules) in enumerate(self.rules.items()):
            shown = as_typed(arguments[name]) if name in arguments else ""
            widget: forms.Widget = forms.Textarea({"rows": 1})
            if options := rules.get("enum") or ([True, False] if rules.get("type") == "boolean" else None):
                texts = [*([] if name in self.required else [""]), *map(as_typed, options)]
                widget = forms.Select(choices=[(text, text) for text in texts])
            widget.attrs["autofocus"] = not at
            self.fields[f"argument{at}"] = Multiline(
                label=name,
                initial=with_unix_lines(shown),
                required=False,
                strip=False,
                help_text=rules.get("description", ""),
                widget=widget,
            )

    def clean(self) -> dict[str, Any]:
        edited: Json = {}
        for (name, rules), field in zip(self.rules.items(), self, strict=True):
            typed = self.cleaned_data.get(field.name, "")
            if typed == field.initial:  # Untouched, so it goes exactly as proposed, line ends and all.
                edited |= {name: self.arguments[name]} if name in self.arguments else {}
            elif typed or name in self.required:
                try:
                    edited[name] = typed if self._is_text(name, rules) else load_json(typed)
                except ValueError as error:
                    numeric = rules.get("type") in ("number", "integer")
                    self.add_error(field.name, "Enter a number, such as 2." if numeric else f"Not valid JSON: {error}.")
        return {"arguments": edited}

    def _is_text(self, name: str, rules: Json) -> bool:
        if self.arguments.get(name) is not None:
            return isinstance(self.arguments[name], str)
        branches = [rules, *(each for each in rules.get("anyOf", []) if isinstance(each, dict))]
        kinds = [branch["type"] for branch in branches if "type" in branch]
        return not kinds or any("string" in kind for kind in kinds)
