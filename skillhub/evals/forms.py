import re
from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from skillhub.connectors.access import chat_models
from skillhub.core.forms import Multiline
from skillhub.core.text import with_unix_lines
from skillhub.evals.actions import Against
from skillhub.evals.attempts import MAX_REPEATS
from skillhub.library.models import Draft, Skill, SkillVersion
from skillhub.skillformat.cases.arguments import as_lines, from_lines
from skillhub.skillformat.cases.shapes import KINDS, Case, Json, case_from

VERSIONS_OFFERED = 50
_LIST_MARK = re.compile(r"^[ \t]*(?:[-*•] |\d{1,3}[.)] |\d{1,3}、)", re.MULTILINE)
Row = dict[str, str]
# For each list of rows, the inputs of one row.
COLUMNS = {
    "history": ("kind", "tool", "arguments", "text"),
    "tool_results": ("kind", "tool", "arguments", "text"),
    "checks": ("kind", "text", "arguments"),
}
ROW_KINDS: dict[str, Mapping[str, Any]] = {
    "history": {"user": _("The user said"), "assistant": _("The model said"), "tool": _("A tool was called")},
    "tool_results": {"result": _("Returns"), "denied": _("Is denied by the user")},
    "checks": {
        "called": _("Calls the tool"),
        "never_called": _("Never calls the tool"),
        "asks_before": _("Asks before the tool"),
        "contains": _("The answer contains"),
        "lacks": _("The answer lacks"),
        "matches": _("The answer matches"),
    },
}
_PLACES = {"history": _("Earlier message"), "tool_results": _("Tool result"), "checks": _("Check")}


def _area(rows: int, **more: Any) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "dir": "auto", **more})


def _lines(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split("\n")))))


class CaseForm(forms.Form):
    prompt = Multiline(label=_("Message"), widget=_area(2))
    should_trigger = forms.ChoiceField(
        label=_("Triggering"),
        required=False,
        choices=[
            ("yes", _("It should trigger the skill")),
            ("no", _("It should not trigger the skill")),
            ("", _("Not tested: the skill is active anyway")),
        ],
    )
    expectations = Multiline(
        label=_("Judged by a model"),
        required=False,
        widget=_area(2, placeholder=_("Says which floor the desk is on")),
        help_text=_("One statement on each line. A model can be wrong, so prefer a check where one will do."),
    )
    name = forms.CharField(label=_("Name"), required=False, help_text=_("By default, the message."))
    expected_output = Multiline(
        label=_("The expected outcome, in words"),
        required=False,
        widget=_area(2),
        help_text=_("The judge reads it. If the case expects nothing else, it is what is judged."),
    )
    now = forms.CharField(
        label=_("The time in this case"),
        required=False,
        widget=forms.TextInput({"placeholder": "2031-03-24T09:00"}),
        help_text=_("So that “tomorrow” is always the same day. By default, the time of the run."),
    )
    time_zone = forms.CharField(label=_("Time zone"), required=False, widget=forms.TextInput({"placeholder": "UTC"}))
    attached = Multiline(
        label=_("Attached files"),
        required=False,
        widget=_area(1, placeholder="evals/files/sales.csv"),
        help_text=_("Text or PDF files of the skill, one path on each line."),
    )
    case: Case

    def __init__(self, data: QueryDict | None, written: Json) -> None:
        should = {True: "yes", False: "no", None: ""}[written.get("should_trigger")]
        statements = (each.replace("\n", " ") for each in written.get("expectations", ()))
        lists = {"attached": "\n".join(written.get("files", ())), "expectations": "\n".join(statements)}
        super().__init__(data, initial=written | lists | {"should_trigger": should})
        self.rows = {
            name: _typed_rows(data, name) if data else [_ROW_OF[name](each) for each in written.get(name, ())]
            for name in COLUMNS
        }

    def clean(self) -> None:
        if self.errors:
            return
        given = dict(self.cleaned_data)
        given |= {"files": _lines(given.pop("attached")), "expectations": _lines(given["expectations"])}
        given["should_trigger"] = {"yes": True, "no": False}.get(given["should_trigger"])
        for name, rows in self.rows.items():
            given[name] = [_read_row(name, number, row) for number, row in enumerate(rows, 1)]
        try:
            self.case = case_from(given)
        except ValueError as error:
            raise _placed(str(error), self.fields) from None
        if self.case.expects_nothing:
            raise ValidationError(gettext("This case expects nothing, so it could never fail. Add a check."))


def _typed_rows(data: QueryDict, name: str) -> list[Row]:
    columns = [map(with_unix_lines, data.getlist(f"{name}-{column}")) for column in COLUMNS[name]]
    rows = [dict(zip(COLUMNS[name], values, strict=True)) for values in zip(*columns, strict=False)]
    return [row for row in rows if any(value.strip() for column, value in row.items() if column != "kind")]


def _row(kind: str, item: Json, text: str) -> Row:
    return {"kind": kind, "tool": item.get("tool", ""), "arguments": as_lines(item.get("arguments", {})), "text": text}


def _earlier_row(item: Json) -> Row:
    kind = next(kind for kind in ROW_KINDS["history"] if item.get(kind))
    return _row(kind, item, item.get("result" if kind == "tool" else kind, ""))


def _check_row(item: Json) -> Row:
    kind = next(kind for kind in KINDS if kind in item)
    return _row(kind, item, item[kind])


_ROW_OF: dict[str, Callable[[Json], Row]] = {
    "history": _earlier_row,
    "tool_results": lambda item: _row("denied" if item.get("denied") else "result", item, item.get("result", "")),
    "checks": _check_row,
}


def _read_row(name: str, number: int, row: Row) -> Json:
    """The page hides the inputs that a row's kind has no use for, so what they hold is dropped."""
    kind, text = row["kind"], row["text"]
    if kind not in ROW_KINDS[name]:
        raise _placed(f"{name} {number}: its kind is unknown", {})
    if kind in ("user", "assistant", *KINDS[3:]):
        return {kind: text if kind == "matches" else text.strip()}
    try:
        arguments = from_lines(row["arguments"])
    except ValueError as error:
        raise _placed(f"{name} {number}: {error}", {}) from None
    if name == "checks":
        return {kind: text.strip(), "arguments": arguments}
    outcome = {"denied": True} if kind == "denied" else {"result": text}
    return {"tool": row["tool"].strip(), "arguments": arguments, **outcome}


def _placed(problem: str, fields: Mapping[str, forms.Field]) -> ValidationError:
    """A problem that names a key of the file, in the form's terms."""
    key = problem.replace(":", " ").partition(" ")[0]
    cause = problem.partition(": ")[2] if key in fields else problem.replace(key, str(_PLACES.get(key, key)), 1)
    sentence = f"{cause[:1].upper()}{cause[1:]}."
    return ValidationError({key: sentence} if key in fields else sentence)


class MessagesForm(forms.Form):
    messages = Multiline(label=_("Messages, one on each line"), widget=_area(3), max_length=200_000)
    should_trigger = forms.BooleanField(required=False)

    @property
    def cases(self) -> list[Case]:
        should = self.cleaned_data["should_trigger"]
        lines = _lines(_LIST_MARK.sub("", self.cleaned_data["messages"]))
        return [case_from({"prompt": line, "should_trigger": should}) for line in lines]


class RunForm(forms.Form):
    subject = forms.ChoiceField(label=_("Test"), required=False)
    against = forms.ChoiceField(label=_("Compare with"), required=False)
    model = forms.ModelChoiceField(chat_models(), label=_("Model"), empty_label=None, required=False)
    repeats = forms.IntegerField(label=_("Repeats"), min_value=1, max_value=MAX_REPEATS, initial=1)
    triggers_only = forms.BooleanField(required=False)

    def __init__(self, data: QueryDict | None, shown: Draft | SkillVersion, skill: Skill | None) -> None:
        super().__init__(data)
        self._shown, self._skill = shown, skill
        versions = skill.versions.filter(number__gt=0).order_by("-number") if skill else SkillVersion.objects.none()
        numbers = versions.values_list("number", flat=True)[:VERSIONS_OFFERED]
        named = {f"version:{number}": gettext("Version %(number)d") % {"number": number} for number in numbers}
        here = shown.number if isinstance(shown, SkillVersion) else None if shown.changed else shown.based_on
        first = named.get(f"version:{here}") or gettext("The draft")
        older = [(value, label) for value, label in named.items() if value != f"version:{here}"]
        self.models = list(chat_models())
        others = [(f"model:{each.pk}", str(each)) for each in self.models] if len(self.models) > 1 else []
        groups = [(gettext("Another version"), list(named.items())), (gettext("Another model"), others)]
        plain = [("", gettext("Nothing")), ("without", gettext("The model without the skill"))]
        self._offer("subject", [("", first), *older])
        self._offer("against", [*plain, *(group for group in groups if group[1])])

    def _offer(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def _version(self, value: str) -> SkillVersion | None:
        kind, _colon, number = value.partition(":")
        return self._skill.versions.get(number=number) if kind == "version" and self._skill else None

    @property
    def choices(self) -> dict[str, Any]:
        """The arguments of `actions.start`."""
        given, value = self.cleaned_data, self.cleaned_data["against"]
        other = next((each for each in self.models if value == f"model:{each.pk}"), None)
        against = Against(self._version(value), other, value == "without") if value else None
        return given | {"subject": self._version(given["subject"]) or self._shown, "against": against}
