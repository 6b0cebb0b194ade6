"""One case. It is skill-creator's, with more keys, so either product reads the other's file."""

from datetime import datetime
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

import pydantic
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from skillhub.core.text import storable
from skillhub.core.words import gettext as _

from ..problems import quoted
from .patterns import checked_pattern

Json = dict[str, Any]
Kind = Literal["called", "never_called", "asks_before", "contains", "lacks", "matches"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ANY_TOOL = "*"
CONTAINS, MATCHES = "$contains", "$matches"
MAX_TEXT, MAX_ITEMS, MAX_HISTORY, MAX_STATEMENTS = 200_000, 50, 200, 20


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError(_("it is empty"))
    return text


def operator_in(wanted: object) -> tuple[str, Any] | None:
    """For an expected argument such as {"$contains": "dentist"}."""
    is_one = isinstance(wanted, dict) and len(wanted) == 1 and next(iter(wanted)) in (CONTAINS, MATCHES)
    return next(iter(wanted.items())) if is_one and isinstance(wanted, dict) else None


def _expected_arguments(arguments: Json) -> Json:
    for wanted in arguments.values():
        if found := operator_in(wanted):
            if not (isinstance(found[1], str) and found[1].strip()):
                raise ValueError(_("%(name)s needs some text") % {"name": found[0]})
            if found[0] == MATCHES:
                checked_pattern(found[1])
    return arguments


def _zone(name: str) -> str:
    try:
        return name and ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(
            _("there is no time zone %(name)s; write one such as Europe/Berlin") % {"name": quoted(name)}
        ) from None


def _moment(text: str) -> str:
    try:
        if text and not 1900 < datetime.fromisoformat(text).year < 3000:
            raise ValueError
    except ValueError:
        raise ValueError(_("%(text)s is not a time such as 2031-03-24T09:00") % {"text": quoted(text)}) from None
    return text


def _statement(given: object) -> object:
    """Some tools write an assertion as an object."""
    return given.get("text") or given.get("description") or given if isinstance(given, dict) else given


def _result(given: object) -> object:
    return pydantic.TypeAdapter(Any).dump_json(given).decode() if isinstance(given, dict | list) else given


Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(storable)]
Words = Annotated[Text, AfterValidator(_filled)]
ToolName = Annotated[str, Field(max_length=128), AfterValidator(storable)]
Expected = Annotated[Json, AfterValidator(_expected_arguments)]
ResultText = Annotated[Text, BeforeValidator(_result)]


class _Shape(pydantic.BaseModel, frozen=True, extra="forbid", defer_build=True):
    def written(self) -> Json:
        return self.model_dump(exclude_defaults=True, mode="json")


class Check(_Shape, frozen=True):
    """Written as {"called": "book", "arguments": {...}} or {"contains": "Booked"}."""

    kind: Kind
    value: Words
    arguments: Expected = {}

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_file(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "kind" in given:
            return given
        if len(kinds := [kind for kind in KINDS if kind in given]) != 1:
            raise ValueError(_("a check has exactly one of %(names)s") % {"names": ", ".join(KINDS)})
        rest = {key: value for key, value in given.items() if key != kinds[0]}
        return {"kind": kinds[0], "value": given[kinds[0]], **rest}

    @pydantic.model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.kind == "matches":
            checked_pattern(self.value)
        if self.arguments and not self.is_about_tools:
            raise ValueError(_("only a check on a tool has arguments"))
        return self

    @property
    def is_about_tools(self) -> bool:
        return self.kind in KINDS[:3]

    @pydantic.model_serializer
    def _to_file(self) -> Json:
        return {self.kind: self.value} | ({"arguments": self.arguments} if self.arguments else {})


class Canned(_Shape, frozen=True):
    """What a tool answers when it is called with these arguments. `denied`: the user says no on its card."""

    tool: Annotated[ToolName, AfterValidator(_filled)]
    arguments: Expected = {}
    result: ResultText = ""
    denied: bool = False


class Earlier(_Shape, frozen=True):
    """One of three things that came before the message: the user spoke, the model did, or a tool was called."""

    user: Text = ""
    assistant: Text = ""
    tool: ToolName = ""
    arguments: Json = {}
    result: ResultText = ""

    @pydantic.model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(bool(each.strip()) for each in (self.user, self.assistant, self.tool)) != 1:
            raise ValueError(_("an entry has exactly one of user, assistant and tool"))
        if (self.arguments or self.result) and not self.tool:
            raise ValueError(_("only a tool has arguments and a result"))
        return self


class Case(_Shape, frozen=True, extra="ignore"):
    name: Annotated[Text, Field(max_length=200, validation_alias=AliasChoices("name", "eval_name"))] = ""
    prompt: Words = Field(validation_alias=AliasChoices("prompt", "query"))
    should_trigger: bool | None = None  # None: the router is not asked, and the skill is active.
    now: Annotated[str, AfterValidator(_moment)] = ""
    time_zone: Annotated[str, AfterValidator(_zone)] = ""
    files: tuple[Words, ...] = Field((), max_length=MAX_ITEMS)
    history: tuple[Earlier, ...] = Field((), max_length=MAX_HISTORY)
    tool_results: tuple[Canned, ...] = Field((), max_length=MAX_ITEMS)
    checks: tuple[Check, ...] = Field((), max_length=MAX_ITEMS)
    expected_output: Text = ""
    expectations: tuple[Annotated[Words, BeforeValidator(_statement)], ...] = Field(
        (), max_length=MAX_STATEMENTS, validation_alias=AliasChoices("expectations", "assertions")
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_file(cls, given: Any) -> Any:
        """Other tools add keys of their own. A slip in one of ours would silently check less."""
        if not isinstance(given, dict):
            return given
        for key in [key for key in given if key not in KEYS][:10]:
            if meant := get_close_matches(key[:40].lower(), KEYS, 1, 0.86):
                raise ValueError(
                    _('%(key)s has no meaning; did you mean "%(name)s"?') % {"key": quoted(key), "name": meant[0]}
                )
        if given.get("expectations") and given.get("assertions"):
            raise ValueError(_('it has both "expectations" and "assertions"; keep one'))
        return {key: value for key, value in given.items() if value is not None and value != []}

    @pydantic.model_validator(mode="after")
    def _starts_with_the_user(self) -> Self:
        if self.history and not self.history[0].user:
            raise ValueError(_("the earlier messages must start with one of the user's"))
        return self

    @property
    def title(self) -> str:
        return self.name or " ".join(self.prompt[:400].split())[:200]

    @property
    def rubric(self) -> tuple[str, ...]:
        """What a model judges. Prose about the output counts only where nothing else is expected."""
        alone = not (self.expectations or self.checks) and self.expected_output.strip()
        return (self.expected_output,) if alone else self.expectations

    @property
    def needs_model(self) -> bool:
        return bool(self.checks or self.rubric)

    @property
    def expects_nothing(self) -> bool:
        return not self.needs_model and self.should_trigger is None


KEYS = {*Case.__annotations__, "query", "assertions", "eval_name"}


def case_from(given: object) -> Case:
    """Raises ValueError with the place and the cause."""
    try:
        return Case.model_validate(given)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        steps = [str(each + 1) if isinstance(each, int) else each[:40] for each in first["loc"] if each != "value"]
        cause = _causes().get(first["type"]) or first["msg"].removeprefix("Value error, ").removesuffix(".")
        cause = cause[0].lower() + cause[1:]
        raise ValueError(storable(f"{' '.join(steps)}: {cause}" if steps else cause)) from None


def _causes() -> dict[str, str]:
    return {
        "missing": _("it is missing"),
        "extra_forbidden": _("this key has no meaning here"),
        "model_type": _("it must be an object, in braces"),
        "dict_type": _("it must be an object, in braces"),
        "tuple_type": _("it must be a list, in square brackets"),
        "string_type": _("it must be text, in quotation marks"),
        "bool_parsing": _("it must be true or false"),
        "bool_type": _("it must be true or false"),
        "too_long": _("the list is too long"),
    }
