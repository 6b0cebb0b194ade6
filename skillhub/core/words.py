"""Translation for the packages that are plain Python. Without Django, as in `skillhub check`, texts stay English."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def gettext(message: str) -> str:
    return _translate(message)


def gettext_noop(message: str) -> str:
    """Marks a constant, which is translated where it is used."""
    return message


def translate_with(function: Callable[[str], str]) -> None:
    global _translate
    _translate = function
