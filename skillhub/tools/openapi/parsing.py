"""JSON or YAML as plain values, within limits. Raises ValueError with the cause."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml
from django.utils.translation import gettext

MAX_BYTES = 32 * 2**20
MAX_VALUES = 2_000_000  # A YAML alias counts as all that it stands for.
MAX_DEPTH = 100
_WORDS = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}
# Only numbers that read back as they are written: version 1.10 and postcode 01067 stay text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,18})(\.([0-9]{0,15}[1-9]|0))?")


def too_large() -> str:
    return gettext("The document is larger than %(limit)s MB.") % {"limit": MAX_BYTES // 2**20}


def _too_deep() -> str:
    return gettext("The document is nested more than %(limit)s deep.") % {"limit": MAX_DEPTH}


def parse(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise ValueError(too_large())
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise ValueError(gettext("The document is not UTF-8 text. Save it as UTF-8.")) from None
    if text.lstrip().startswith("```"):  # Copied from a chat or a README.
        text = "\n" + text.strip().partition("\n")[2].removesuffix("```")
    if re.match(r"\s*<", text):
        raise ValueError(
            gettext("This is a web page or XML. Give the JSON or YAML file itself, often named openapi.json.")
        )
    return _from_json(text) if re.match(r'\s*(\{\s*"|\[)', text) else _Yaml(text).document()


def _from_json(text: str) -> Any:
    if sum(map(text.count, ",[{")) > MAX_VALUES:  # Counted first, since values take far more memory than their text.
        raise ValueError(gettext("The document holds more than %(limit)s values.") % {"limit": f"{MAX_VALUES:,}"})
    try:
        level = [document := json.loads(text, strict=False)]
    except json.JSONDecodeError as error:
        raise ValueError(
            gettext("This is not valid JSON: %(msg)s at line %(lineno)s, column %(colno)s.")
            % {"msg": error.msg, "lineno": error.lineno, "colno": error.colno}
        ) from None
    except RecursionError:
        raise ValueError(_too_deep()) from None
    for _ in range(MAX_DEPTH):
        inside = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        level = [item for item in inside if isinstance(item, dict | list)]
    if level:
        raise ValueError(_too_deep())
    return document


class _Yaml:
    """YAML 1.2, as OpenAPI asks. PyYAML's own loader reads `no` as false, and recurses in C without bound."""

    def __init__(self, text: str) -> None:
        self._events: Iterator[yaml.Event] = yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str | None, tuple[Any, int]] = {}
        self._count = 0

    def document(self) -> Any:
        try:
            first = next((event for event in self._events if isinstance(event, yaml.NodeEvent)), None)
            return first and self._value(first, 0)
        except yaml.MarkedYAMLError as error:
            line = gettext(" at line %(line)s") % {"line": error.problem_mark.line + 1} if error.problem_mark else ""
            advice = gettext(" Indent with spaces, not tabs.") if "cannot start any token" in str(error.problem) else ""
            raise ValueError(
                gettext("This is not valid YAML: %(problem)s%(line)s.%(advice)s")
                % {"problem": error.problem, "line": line, "advice": advice}
            ) from None
        except yaml.YAMLError:
            raise ValueError(
                gettext("The document holds control characters, so it is neither JSON nor YAML.")
            ) from None

    def _value(self, event: Any, depth: int) -> Any:
        before = self._count
        self._count += 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ValueError(
                    gettext("The YAML alias *%(anchor)s is not defined above, or stands inside itself.")
                    % {"anchor": event.anchor}
                )
            value, size = self._anchors[event.anchor]
            self._count += size
        else:
            value = _scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event, depth + 1)
            if event.anchor:
                self._anchors[event.anchor] = value, self._count - before
        if self._count > MAX_VALUES:
            raise ValueError(
                gettext("The document holds more than %(limit)s values, with its aliases written out.")
                % {"limit": f"{MAX_VALUES:,}"}
            )
        return value

    def _collection(self, start: yaml.Event, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError(_too_deep())
        items: list[Any] = []
        is_map = isinstance(start, yaml.MappingStartEvent)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            value = self._value(event, depth)
            if is_map and len(items) % 2 == 0:  # Keys are text, as in JSON.
                value = event.value if isinstance(event, yaml.ScalarEvent) else value if isinstance(value, str) else ""
            items.append(value)
        if not is_map:
            return items
        entries = dict(zip(items[::2], items[1::2], strict=True))
        merged = entries.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            for key, value in inherited.items() if isinstance(inherited, dict) else ():
                entries.setdefault(key, value)
        return entries


def _scalar(event: yaml.ScalarEvent) -> Any:
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return event.value
    return json.loads(event.value) if _NUMBER.fullmatch(event.value) else _WORDS.get(event.value, event.value)
