"""What is measured, and how it is told."""

from dataclasses import dataclass
from statistics import median

GOAL_MS = 50


@dataclass(frozen=True)
class Figure:
    ms: float
    cpu_ms: float
    queries: int
    refusal: str = ""
    is_download: bool = False


Figures = dict[str, Figure]


def middle(figures: list[Figure]) -> Figure:
    last = figures[-1]
    times = median(each.ms for each in figures), median(each.cpu_ms for each in figures)
    return Figure(*times, min(each.queries for each in figures), last.refusal, last.is_download)


def report(new: Figures, large: Figures, left_out: list[str]) -> None:
    print(f"{'ms':>17}{'CPU ms':>17}{'queries':>17}\n{'      new   large' * 3}")
    for label, b in large.items():
        a = new[label]
        pairs = (a.ms, b.ms), (a.cpu_ms, b.cpu_ms), (a.queries, b.queries)
        print("".join(f"{x:9,.0f}{y:8,.0f}" for x, y in pairs), "", label, b.refusal and f"[{b.refusal}]")

    kinds: dict[str, Figures] = {}
    for label, figure in large.items():
        kinds.setdefault(_kind(label, figure), {})[label] = figure
    for kind, figures in sorted(kinds.items()):
        print(f"\n{kind}: {len(figures)}")
        for name, some in (("new", [new[label] for label in figures]), ("large", list(figures.values()))):
            quick, typical = sum(each.ms < GOAL_MS for each in some), middle(some)
            print(f"  {name}: {quick} under {GOAL_MS} ms; median {typical.ms:,.0f} ms, CPU {typical.cpu_ms:,.0f} ms")
        for label in sorted(figures, key=lambda each: -figures[each].ms)[:5]:
            print(f"  {figures[label].ms:8,.0f} ms  {label}")
    print("\nLeft out:", ", ".join(left_out) or "nothing")


def _kind(label: str, figure: Figure) -> str:
    if figure.refusal:
        return "Timed only as far as a refusal"
    if label.startswith(("SOCKET", "skillhub")):
        return "Socket actions" if label.startswith("SOCKET") else "Commands"
    if figure.is_download:
        return "Downloads"
    if " /api/" in label or " /feed" in label:
        return "API and feed routes"
    return "Pages" if label.startswith("GET") else "Actions on pages"
