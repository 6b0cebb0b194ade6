"""Tool names and call ids that every server accepts. The same input gives the same ones, so prompt caches hold."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence

from .messages import ToolSpec

_PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")  # Mistral takes nothing else.


def fit_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unnamed"


def wire_names(tools: Sequence[ToolSpec]) -> dict[str, str]:
    """Each tool's name as the server sees it. A name that already fits is never changed or taken by another."""
    return fitted_names([tool.name for tool in tools])


def fitted_names(real: Collection[str]) -> dict[str, str]:
    names = {name: name for name in real if fit_name(name) == name}
    for name in real:
        if name not in names:
            fitted = fit_name(name)
            names[name] = f"{fitted[:54]}_{digest(name)}" if fitted in names.values() else fitted
    return names


class CallIds:
    """Hands out ids that are unique in one request. Each depends only on those before it."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._tries: Counter[str] = Counter()

    def assign(self, original: str, *, keep: bool = False) -> str:
        id_ = original if keep or _PORTABLE_ID.fullmatch(original) else ""
        while not id_ or id_ in self._taken:
            self._tries[original] += 1
            id_ = digest(f"{self._tries[original]} {original}")
        self._taken.add(id_)
        return id_


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:9]
