"""A skill as read from a file, whatever its dialect."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from .names import slugify, tool_key
from .problems import Problem


@dataclass(frozen=True)
class Translation:
    """What pages show of a skill in another language. An empty part is not translated."""

    language: str
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    chip: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class SkillFile:
    text: str
    name: str
    description: str
    instructions: str
    tools: tuple[str, ...] = ()
    disallowed_tools: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    chip: tuple[str, str] = ("", "")  # The example to suggest first, and its caption.
    triggers: tuple[str, ...] = ()
    when_to_use: str = ""
    argument_hint: str = ""
    requires_time_anchor: bool = False
    model_invocable: bool = True
    user_invocable: bool = True
    keep_active: bool = True
    declared_type: str = ""
    wants_no_tools: bool = False  # It only works on text, and says so: `type: content` with `allowed-tools: []`.
    translations: tuple[Translation, ...] = ()
    translated_cues: tuple[str, ...] = ()  # Names, descriptions and examples in other languages, for routing.
    warnings: tuple[Problem, ...] = ()
    # The rest tells how the file is written, not what the skill is, so it takes no part in comparisons.
    portability: tuple[Problem, ...] = field(default=(), compare=False)  # Matters only between agents.
    scripts: tuple[str, ...] = field(default=(), compare=False)  # The bundled files that are meant to be run.
    name_line: int = field(default=1, compare=False, repr=False)
    description_line: int = field(default=1, compare=False, repr=False)
    tools_line: int = field(default=1, compare=False, repr=False)
    type_line: int | None = field(default=None, compare=False, repr=False)
    exported_as: str = field(default="", compare=False, repr=False)  # The `name` that a strict export gave it.
    named_by_folder: bool = field(default=False, compare=False, repr=False)  # As PhoneClaw's skills are.
    slug: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "slug", slugify(self.name))

    @property
    def granted_tools(self) -> tuple[str, ...]:
        return tuple(tool for tool in self.tools if not self.disallows(tool))

    def disallows(self, tool: str) -> bool:
        return tool_key(tool) in self._disallowed_keys

    @cached_property
    def _disallowed_keys(self) -> set[str]:
        """A ban is read widely: Claude Code's WebFetch grants nothing here, but forbids http_fetch."""
        in_words = (re.sub("(?<=[a-z])(?=[A-Z])", "_", tool) for tool in self.disallowed_tools)
        return set(map(tool_key, (*self.disallowed_tools, *in_words)))
