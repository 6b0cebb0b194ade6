"""What the forms of all apps share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext as _

from skillhub.core.errors import Conflict
from skillhub.core.text import load_json, with_unix_lines

# For the widget of a name, an address or a key, which a browser must not complete or correct.
AS_TYPED = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}
AS_CODE = AS_TYPED | {"class": "mono"}


class Renderer(TemplatesSetting):
    field_template_name = "forms/field.html"


class Multiline(forms.CharField):
    """Browsers send every line break as CR LF."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return with_unix_lines(super().to_python(value) or "")


class JsonObject(Multiline):
    def clean(self, value: Any) -> dict[str, Any]:
        try:
            parsed = load_json(super().clean(value) or "{}")
        except ValueError as error:
            raise ValidationError(_("This is not valid JSON: %(error)s.") % {"error": error}) from None
        if not isinstance(parsed, dict):
            raise ValidationError(_("This must be a JSON object, in braces."))
        return parsed


@contextmanager
def errors_shown_in(form: forms.BaseForm) -> Iterator[None]:
    """Puts an action's refusal beside the field that it names, so that the page comes back with all that was typed."""
    try:
        yield
    except Conflict as conflict:
        form.add_error(None, str(conflict))
    except ValidationError as error:
        by_field = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
        for name, problems in by_field.items():
            for problem in problems:
                form.add_error(name if name in form.fields else None, problem)
