import json
import re
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from skillhub.chat.models import ToolCall
from skillhub.core.forms import Multiline
from skillhub.core.text import load_json, with_unix_lines
from skillhub.engine.schema import Json


class MessageForm(forms.Form):
    text = Multiline(
        label=gettext_lazy("Edit your message"),
        required=False,  # With files it may be empty, which the action knows.
        strip=False,
        widget=forms.Textarea({"rows": 3, "autofocus": True, "data-enter-submits": True}),
    )


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def _branches(rules: Json) -> list[Json]:
    return [rules, *(each for each in rules.get("anyOf", []) if isinstance(each, dict))]


def _is_lines(value: Any, rules: Json) -> bool:
    """A list of short texts, such as addresses, is edited one a line."""
    items = [each.get("items") for each in _branches(rules)]
    of_texts = any(isinstance(each, dict) and each.get("type") == "string" for each in items)
    return of_texts and isinstance(value, list) and all(str(each).strip().splitlines() == [each] for each in value)


def _widget(shown: str, rules: Json, *, required: bool, is_moment: bool) -> forms.Widget:
    if is_moment and (found := re.fullmatch(r"\d{4}-\d\d-\d\d(T\d\d:\d\d)?", shown)):
        return forms.TextInput({"type": "datetime-local" if found[1] else "date"})
    if options := rules.get("enum") or ([True, False] if rules.get("type") == "boolean" else None):
        texts = [*([] if required else [""]), *map(as_typed, options)]
        return forms.Select(choices=[(text, text) for text in texts])
    return forms.Textarea({"rows": 1})


def _label(title: str) -> str:
    """Two titles mean something else in other places."""
    return {"Due": pgettext("argument", "Due"), "To": pgettext("argument", "To")}.get(title) or _(title)


class ArgumentsForm(forms.Form):
    """A field for each argument of a call, and for each one that the model left out."""

    def __init__(self, data: QueryDict | None, call: ToolCall, schema: Json) -> None:
        super().__init__(data, auto_id=f"{call.pk}-%s")
        self.arguments, self.required = call.arguments, schema.get("required", [])
        described = {
            name: rules if isinstance(rules, dict) else {} for name, rules in schema.get("properties", {}).items()
        }
        self.rules: dict[str, Json] = described | {name: {} for name in self.arguments if name not in described}
        self.lines = {name for name, rules in self.rules.items() if _is_lines(self.arguments.get(name, []), rules)}
        look = call.card.get("look")
        for at, (name, rules) in enumerate(self.rules.items()):
            value = self.arguments.get(name, "")
            shown = "\n".join(value) if name in self.lines else as_typed(value)
            widget = _widget(shown, rules, required=name in self.required, is_moment=look and name in look["moments"])
            widget.attrs["autofocus"] = not at
            # A tool with a card of its own is ours. Its titles are for the user, and its descriptions for the model.
            self.fields[f"argument{at}"] = Multiline(
                label=_label(rules.get("title", name)) if look else name,
                initial=with_unix_lines(shown),
                required=False,
                strip=False,
                help_text=_("One a line.") if name in self.lines else "" if look else rules.get("description", ""),
                widget=widget,
            )

    def clean(self) -> dict[str, Any]:
        edited: Json = {}
        for (name, rules), field in zip(self.rules.items(), self, strict=True):
            typed = self.cleaned_data.get(field.name, "")
            if typed == field.initial:  # Untouched, so it goes exactly as proposed, line ends and all.
                edited |= {name: self.arguments[name]} if name in self.arguments else {}
            elif name in self.lines:
                edited[name] = [line.strip() for line in typed.splitlines() if line.strip()]
            elif typed or name in self.required:
                try:
                    edited[name] = typed if self._is_text(name, rules) else load_json(typed)
                except ValueError as error:
                    numeric = rules.get("type") in ("number", "integer")
                    self.add_error(
                        field.name,
                        _("Enter a number, such as 2.")
                        if numeric
                        else _("Not valid JSON: %(error)s.") % {"error": error},
                    )
        return {"arguments": edited}

    def _is_text(self, name: str, rules: Json) -> bool:
        if self.arguments.get(name) is not None:
            return isinstance(self.arguments[name], str)
        kinds = [branch["type"] for branch in _branches(rules) if "type" in branch]
        return not kinds or any("string" in kind for kind in kinds)
