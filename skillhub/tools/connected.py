"""What the tools of a connected service share. One tool class can serve several services."""

import json
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import pydantic
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from skillhub.accounts.models import User
from skillhub.connectors.clients.session import ServiceError, Unconfirmed
from skillhub.connectors.needs import Need
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools.base import MAX_RESULT, Look, OutcomeUnknown, Plan, Tool, ToolContext, ToolError

READS = Effects(reads_private=True, returns_outside=True)
WRITES = Effects(risky=True, writes=True, sends_out=True)
# No private data has this origin, so passing any on to people always asks.
TELLS_PEOPLE = replace(WRITES, origin="other people")


@dataclass(frozen=True, kw_only=True)
class Service:
    prefix: str
    title: str
    origin: str
    need: Callable[[User], Need | None]
    account: Callable[[User], str]
    # Only for what Skillhub can keep itself: the origin of the server that keeps it instead, or "".
    server: Callable[[User], str] | None = None
    # Skills written for other products call some arguments by other names for each service.
    renamed: Mapping[str, str] = field(default_factory=dict)

    @property
    def shown_title(self) -> str:
        """The others are names."""
        return pgettext("calendar", "personal") if self.title == "personal" else self.title

    def argument(self, name: str) -> str:
        return self.renamed.get(name, name)


class Arguments(pydantic.BaseModel, extra="forbid", defer_build=True):
    @pydantic.model_validator(mode="before")
    @classmethod
    def _as_models_write_them(cls, given: Json) -> Json:
        """Null or "" stands for an argument left out, and a list for comma-separated text."""
        required = {name for name, rules in cls.model_fields.items() if rules.is_required()}
        return {
            name: ", ".join(value)
            if isinstance(value, list) and all(isinstance(each, str) for each in value)
            else value
            for name, value in given.items()
            if name in required or value not in (None, "", [])
        }


S = TypeVar("S", bound=Service)
A = TypeVar("A", bound=Arguments)


class ServiceTool(Tool, Generic[S, A]):
    """The docstring is the description, with {service} for the service's title."""

    verb: str
    heading: str
    shape: type[A]
    kind = READS

    def __init__(self, service: S) -> None:
        self.service, self.name = service, f"{service.prefix}_{self.verb}"
        self.ref = f"built-in:{self.name}"
        self.description = " ".join((self.__doc__ or "").format(service=service.title).split())
        self.effects = replace(self.kind, origin=self.kind.origin or service.origin)
        if service.server:  # An ordinary call stays in Skillhub.
            self.effects = replace(self.effects, sends_out=False)

    @property
    def title(self) -> str:
        return _(self.heading)

    @cached_property
    def parameters(self) -> Json:  # type: ignore[override]  # On first use: each takes milliseconds to build.
        schema = self.shape.model_json_schema()
        properties = {
            self.service.argument(name): {key: rule for key, rule in rules.items() if (key, rule) != ("default", "")}
            for name, rules in schema["properties"].items()
        }
        required = [self.service.argument(name) for name in schema.get("required", ())]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    @property
    def need_key(self) -> Hashable:
        return self.service.need

    def need(self, user: User) -> Need | None:
        return self.service.need(user)

    def account(self, user: User) -> str:
        return self.service.account(user) if self.effects.writes else ""

    def checked_plan(self, user: User, arguments: Json) -> Plan:
        return self.plan(user, arguments)  # Which checks them, and unlike the schema takes "5" for 5.

    def plan(self, user: User, arguments: Json) -> Plan:
        plan = self.plan_for(user, self._read(arguments))
        return replace(plan, effects=self._where_it_is_kept(user, plan.effects))

    def remarks(self, context: ToolContext, arguments: Json) -> list[str]:
        with _as_tool_errors():
            return self.remark_on(context, self._read(arguments))

    def run(self, context: ToolContext, arguments: Json) -> str:
        with _as_tool_errors():
            return self.perform(context, self._read(arguments))

    def plan_for(self, user: User, asked: A) -> Plan:
        return Plan("", self.effects, arguments=self.written(asked))

    def remark_on(self, context: ToolContext, asked: A) -> list[str]:
        return []

    @abstractmethod
    def perform(self, context: ToolContext, asked: A) -> str: ...

    def written(self, asked: A) -> Json:
        return {self.service.argument(name): value for name, value in asked.model_dump(exclude_defaults=True).items()}

    def look(self, template: str, facts: Json, moments: tuple[str, ...] = ()) -> Look:
        return Look(template, facts, tuple(self.parameters["properties"]), moments, has_remarks=True)

    def _where_it_is_kept(self, user: User, effects: Effects) -> Effects:
        """Nothing leaves Skillhub, unless a server keeps the data. That may pass a change on to an event's guests."""
        if not self.service.server:
            return effects
        if not (server := self.service.server(user)):
            return replace(effects, sends_out=False, origin=self.service.origin)
        origin = server if effects.origin == self.service.origin else effects.origin
        return replace(effects, sends_out=effects.writes, origin=origin)

    def _read(self, arguments: Json) -> A:
        ours = {theirs: name for name, theirs in self.service.renamed.items() if name in self.shape.model_fields}
        try:
            return self.shape.model_validate({ours.get(name, name): value for name, value in arguments.items()})
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            name, cause = self.service.argument(str(first["loc"][0])), first["msg"].removeprefix("Value error, ")
            if first["type"] in ("missing", "extra_forbidden"):
                cause += f". Its arguments are {', '.join(self.parameters['properties'])}"
            raise ToolError(f"The arguments do not fit {self.name}: {name}: {cause}.") from None


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except Unconfirmed as error:
        raise OutcomeUnknown(str(error)) from None
    except ServiceError as error:
        raise ToolError(str(error)) from None


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def some(addresses: tuple[str, ...], limit: int = 10) -> str:
    return ", ".join(addresses[:limit]) + (
        _(" and %(count)s more") % {"count": len(addresses) - limit} if len(addresses) > limit else ""
    )


def as_line(item: Mapping[str, Any]) -> str:
    """As JSON, a stranger's text cannot pass for another field or another item."""
    return json.dumps({name: value for name, value in item.items() if value}, ensure_ascii=False)


def lines_that_fit(items: Iterable[Mapping[str, Any]], room: int = MAX_RESULT - 1000) -> list[str]:
    """Whole items only, so that no id is cut, with room left for a heading."""
    lines = []
    for line in map(as_line, items):
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    return lines
