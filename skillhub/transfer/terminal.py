"""Lines for a terminal, from text that strangers wrote."""

from skillhub.core.text import spelled_out
from skillhub.skillformat import Problem


def harmless(text: str) -> str:
    """One line, with escapes and other unseen characters spelt out."""
    return spelled_out(text).replace("\n", "<U+000A>")


def located(path: str, level: str, problem: Problem) -> str:
    line = f":{problem.line}" if problem.line else ""
    return harmless(f"{path}{line}: {level}: {problem.message}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
