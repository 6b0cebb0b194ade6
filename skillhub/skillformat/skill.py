"""A skill as read from a file, whatever its dialect."""

from dataclasses import dataclass, field

from .names import slugify, tool_key
from .problems import Problem


@dataclass(frozen=True)
class SkillFile:
    text: str
    name: str
    description: str
    instructions: str
    tools: tuple[str, ...] = ()
    disallowed_tools: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    when_to_use: str = ""
    argument_hint: str = ""
    requires_time_anchor: bool = False
    model_invocable: bool = True
    user_invocable: bool = True
    keep_active: bool = True
    warnings: tuple[Problem, ...] = ()
    # Where the tool list starts, so that a lint can point into it.
    tools_line: int = field(default=1, compare=False, repr=False)
    slug: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "slug", slugify(self.name))

    @property
    def granted_tools(self) -> tuple[str, ...]:
        disallowed = {tool_key(tool) for tool in self.disallowed_tools}
        return tuple(tool for tool in self.tools if tool_key(tool) not in disallowed)
