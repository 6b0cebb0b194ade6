"""An agent, written as a skill file: the body is its role prompt, and the frontmatter names its model and skills.

So it has versions, diffs and reviews as a skill does. Names can change, so each comes with the id that counts.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .reading.reader import read_parts
from .source import Source
from .values import Values
from .writing.writer import file_lines, scalar

_MENTION = re.compile(r"(.*) \((\d{1,18})\)", re.DOTALL)


class Mention(NamedTuple):
    id: int
    name: str


@dataclass(frozen=True)
class AgentFile:
    name: str
    role: str
    description: str = ""
    model: Mention | None = None  # None: whichever the chat has.
    skills: tuple[Mention, ...] = ()

    @property
    def skill_ids(self) -> list[int]:
        return [each.id for each in self.skills]

    @property
    def text(self) -> str:
        fields = [f"model: {_written(self.model)}"] if self.model else []
        if self.skills:
            fields += ["skills:", *(f"  - {_written(each)}" for each in self.skills)]
        return "\n".join(file_lines(Values.tidy(self.name, self.description, self.role, ()), fields)) + "\n"


def _written(mention: Mention) -> str:
    return scalar(f"{mention.name} ({mention.id})")


@lru_cache(maxsize=256)
def parse_agent(text: str) -> AgentFile:
    file, frontmatter = read_parts(Source(text), "")
    assert frontmatter, "Only `AgentFile.text` writes an agent."
    models, skills = (_mentions(entry.value) if (entry := frontmatter.find(key)) else () for key in ("model", "skills"))
    return AgentFile(file.name, file.instructions, file.description, next(iter(models), None), skills)


def _mentions(value: object) -> tuple[Mention, ...]:
    found = (_MENTION.fullmatch(str(item)) for item in (value if isinstance(value, list) else [value]))
    return tuple(Mention(int(each[2]), each[1]) for each in found if each)
