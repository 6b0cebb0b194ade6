"""Tool names as authors write them: in one string, or one to a line of Markdown."""

import re

_PIECE = re.compile(r"[()]|[\s,，、;]++|[^()\s,，、;]++")
_SEPARATOR = re.compile(r"[\s,，、;]")
_NO_TOOLS = {"none", "null", "~", "n/a"}
_BULLET = re.compile(r"\s*+(?:[-*+•]|\d++[.)])\s++")
_BACKTICKED = re.compile(r"`([^`]++)`")
_LEADING_NAME = re.compile(r"\**+([A-Za-z0-9_][A-Za-z0-9_-]*+)\**+\s*+")


def means_no_tools(text: str) -> bool:
    return text.strip("-*_.() \t").casefold() in _NO_TOOLS


def split_tools(text: str) -> list[str]:
    """Split at spaces and commas, except inside the brackets of an entry such as Bash(make lint *)."""
    if means_no_tools(text):
        return []
    names: list[list[str]] = [[]]
    depth = 0
    for piece in _PIECE.findall(text):
        depth = max(0, depth + (piece == "(") - (piece == ")"))
        if depth == 0 and _SEPARATOR.match(piece):
            names.append([])
        else:
            names[-1].append(piece)
    # A list too broken for YAML arrives here as text, with its punctuation.
    return ["".join(pieces).strip("[]\"'`").lstrip("-•") for pieces in names]


def tool_on_line(line: str) -> str | None:
    """The tool that a line under "## Tools" names, if any."""
    if means_no_tools(line):
        return None
    bullet = _BULLET.match(line)
    text = line[bullet.end() if bullet else 0 :].strip()
    word = _LEADING_NAME.match(text)
    rest = text[word.end() :] if word else ""
    if word and (bullet or not rest) and ("_" in word[1] or "-" in word[1]) and word[1].islower():
        return word[1]
    # In a sentence that is no list item, a name may as well be a warning against the tool.
    if (backticked := _BACKTICKED.search(text)) and (bullet or not text[: backticked.start()].strip("|* ")):
        return backticked[1].strip() or None
    # An ordinary word is a name only where no sentence follows it.
    if word and bullet and ("_" in word[1] or not rest or rest[0] in ":：(-–—"):
        return word[1]
    return None
