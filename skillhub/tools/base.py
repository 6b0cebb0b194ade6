"""What every tool is."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from uuid import UUID

from django.conf import settings

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json, check_arguments

MAX_RESULT = 20_000
# The chat's own tools.
RESERVED_NAMES = ("load_skill", "search_skills", "read_skill_file")


class ToolError(Exception):
    """The model and the user both read the text."""

    def __init__(self, text: str, files: tuple[tuple[str, str], ...] = ()) -> None:
        super().__init__(text)
        self.files = files  # Made before it failed. As in `Result`.


class OutcomeUnknown(ToolError):
    """The action may have happened."""


@dataclass(frozen=True)
class ToolContext:
    call_id: UUID
    seconds: float
    user: User
    reply: Json = field(default_factory=dict)  # For a tool that the page carries out: what came of that.


@dataclass(frozen=True)
class Look:
    """A card that looks like the thing. It is stored with the call, so a template must go on reading old facts."""

    template: str  # In templates/cards, without the ending. It is given `facts`.
    facts: Json
    covers: tuple[str, ...] = ()  # The arguments that it shows in full. The others are listed below it.
    moments: tuple[str, ...] = ()  # The arguments that are local dates or times, to edit with a picker.
    has_remarks: bool = False


@dataclass(frozen=True)
class Plan:
    """What a call would do, in words for its card and as facts for the policy."""

    summary: str
    effects: Effects
    look: Look | None = None
    arguments: Json | None = None  # To show and run instead, with nothing left open. Planning them changes nothing.


@dataclass(frozen=True)
class Result:
    text: str
    addresses: tuple[str, ...] = ()  # Found by a search. Opening one passes nothing on.
    files: tuple[tuple[str, str], ...] = ()  # For the user to download: each a name and a path on this site.
    look: Look | None = None  # Shown in the open on the call's card, such as a chart. The model never sees it.
    attachments: tuple[Json, ...] = ()  # Pictures for the model to see, as `files.attachments` describes them.


def part_of(text: str, offset: int, most: int = MAX_RESULT) -> str:
    """As much of a long text as one result holds, with how to read on."""
    if offset and offset >= len(text):
        raise ToolError(f"There are only {len(text):,} characters.")
    end = offset + min(most, MAX_RESULT - 200)
    more = f"\n[Clipped at {end:,} of {len(text):,} characters. Use offset={end} to read on.]"
    return text[offset:end] + (more if end < len(text) else "")


class Tool(ABC):
    """Only `run` and `remarks` may wait on the network. The others are called with a chat's lock held."""

    ref: str  # Names this tool for good, whatever it is called.
    name: str
    description: str
    parameters: Json
    effects: Effects  # Of an ordinary call. Those of a particular one are in its plan.
    version = 1
    is_built_in = True  # Its description speaks only to the model. Any other's belongs on the card too.
    place = ""  # Where it runs, for the Tools page.
    remedy = ""  # What to do about an obstacle, if its few words do not say.

    @property
    def edit_path(self) -> str:
        return ""

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ").replace("-", " ")
        return words[:1].upper() + words[1:]

    @property
    def seconds(self) -> float:
        return settings.TOOL_SECONDS

    def need(self, user: User) -> Need | None:
        """What a call would wait for."""
        return None

    @property
    def need_key(self) -> Hashable:
        """Tools with the same one have the same obstacle, so a list of them asks once."""
        return self.ref

    def account(self, user: User) -> str:
        """Whose name it acts in. An approval holds only while that stays the same."""
        return ""

    def obstacle(self, user: User) -> str:
        """In a few words, why a call would fail or wait at present, if that is known."""
        return need.state if (need := self.need(user)) else ""

    def certain_failure(self) -> str:
        """Why any call would fail, whatever its arguments. Nobody is asked to approve such a call."""
        return ""

    def checked_plan(self, user: User, arguments: Json) -> Plan:
        try:
            check_arguments(self.parameters, arguments)
        except ValueError as error:
            raise ToolError(f"The arguments do not fit {self.name}: {error}.") from None
        return self.plan(user, arguments)

    def plan(self, user: User, arguments: Json) -> Plan:
        return Plan("", self.effects)

    def remarks(self, context: ToolContext, arguments: Json) -> list[str]:
        """Looked up while the card waits, such as an event's clashes. The model never sees them."""
        return []

    @abstractmethod
    def run(self, context: ToolContext, arguments: Json) -> str | Result: ...
