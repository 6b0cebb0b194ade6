"""The name that each operation's tool gets. An import never replaces a tool, or hides one."""

from typing import NamedTuple

from skillhub.accounts.models import User
from skillhub.skillformat import tool_key
from skillhub.tools import access
from skillhub.tools.base import RESERVED_NAMES
from skillhub.tools.openapi.catalogue import Operation

MAX_NAME = 64


class Entry(NamedTuple):
    number: int
    operation: Operation
    name: str
    clashes_with: str


def entries(operations: list[Operation], prefix: str, user: User) -> list[Entry]:
    held = {tool_key(name) for name in (*RESERVED_NAMES, *(tool.name for tool in access.all_tools(user)))}
    wanted = [f"{prefix}_{each.name}".lstrip("_")[:MAX_NAME] for each in operations]
    taken, reserved, found = set(held), set(map(tool_key, wanted)), []
    counts: dict[str, int] = {}
    for number, (operation, stem) in enumerate(zip(operations, wanted, strict=True)):
        name = stem
        while not operation.problem and (tool_key(name) in taken or (name != stem and tool_key(name) in reserved)):
            counts[stem[:50]] = count = counts.get(stem[:50], 1) + 1
            name = f"{stem[: MAX_NAME - len(str(count)) - 1]}_{count}"
        if not operation.problem:
            taken.add(tool_key(name))
        found.append(Entry(number, operation, name, stem if tool_key(stem) in held else ""))
    return found
