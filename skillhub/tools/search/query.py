"""What every search engine is asked, and what it gives."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Recency = Literal["any", "day", "week", "month", "year"]


@dataclass(frozen=True)
class Query:
    words: str
    count: int
    within: Recency | None
    seconds: float


class Hit(NamedTuple):
    title: str
    url: str
    excerpt: str
    date: str = ""


@dataclass(frozen=True)
class Findings:
    """No hits means that the engine worked and found nothing. Anything else is a ToolError."""

    engine: str
    hits: list[Hit]
