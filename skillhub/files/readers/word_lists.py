"""The numbers of a Word document's lists and clauses, which the file does not hold: Word counts them as it draws."""

import re
from collections.abc import Iterable
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def value_of(element: Any, path: str) -> str:
    found = None if element is None else element.find("/".join(W + step for step in path.split("/")))
    return "" if found is None else str(found.get(f"{W}val", ""))


class Numbering:
    def __init__(self, definitions: Iterable[Any]) -> None:
        self._lists = {each.get(f"{W}numId"): each for each in definitions if each.tag == f"{W}num"}
        self._levels = {
            each.get(f"{W}abstractNumId"): {int(level.get(f"{W}ilvl")): level for level in each.findall(f"{W}lvl")}
            for each in definitions
            if each.tag == f"{W}abstractNum"
        }
        # Lists of one definition go on counting from each other, unless one says where it starts.
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, depth: int) -> str:
        definition = value_of(self._lists.get(list_id), "abstractNumId")
        levels = self._levels.get(definition, {})
        if depth not in levels:
            return ""
        counts = {level: count for level, count in self._counts.get(definition, {}).items() if level <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else int(value_of(levels[depth], "start") or 1)
        override = self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")
        if (start := value_of(override, "startOverride")) and (list_id, depth) not in self._begun:
            counts[depth] = int(start)
        self._counts[definition] = counts
        self._begun.add((list_id, depth))

        def spelled(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            return _spelled(counts.get(level, 1), value_of(levels.get(level), "numFmt"))

        is_bullet = value_of(levels[depth], "numFmt") == "bullet"
        label = "-" if is_bullet else re.sub(r"%(\d)", spelled, value_of(levels[depth], "lvlText"))
        return f"{'  ' * depth}{label} "


def _spelled(number: int, style: str) -> str:
    text = str(number)
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman"):
        text = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
