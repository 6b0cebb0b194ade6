"""The geometry of a chart, for `templates/charts/plot.html`. Numbers are text here, so that no locale respells them."""

from collections.abc import Sequence
from dataclasses import dataclass

HEIGHT, STEP, SHORTEST = 100, 20, 2
Values = Sequence[float | None]  # One for each series. None is unknown, and draws nothing.


@dataclass(frozen=True)
class Column:
    title: str
    x: int
    bars: list[dict[str, str]]


@dataclass(frozen=True)
class Plot:
    columns: list[Column]
    bottom: float
    top: float
    line: str = ""  # These two are SVG paths.
    dots: str = ""

    @property
    def width(self) -> int:
        return STEP * len(self.columns)


def bars(titles: Sequence[str], values: Sequence[Values], series: Sequence[str] = ("",)) -> Plot:
    top = max((value for each in values for value in each if value), default=0)
    width = STEP * 0.75 / len(series)

    def bar(at: int, place: int, value: float) -> dict[str, str]:
        height = max(SHORTEST, HEIGHT * value / top)
        shape = {"x": at * STEP + STEP / 8 + place * width, "y": HEIGHT - height, "width": width, "height": height}
        return {"series": series[place], **{name: f"{number:.1f}" for name, number in shape.items()}}

    columns = [
        Column(title, at * STEP, [bar(at, place, value) for place, value in enumerate(values[at]) if value])
        for at, title in enumerate(titles)
    ]
    return Plot(columns, 0, top)


def line(titles: Sequence[str], values: Values) -> Plot:
    """From the lowest value to the highest. Its dots show where the known values are."""
    known = {at: value for at, value in enumerate(values) if value is not None}
    bottom, top = min(known.values(), default=0), max(known.values(), default=0)
    points = [
        f"{at * STEP + STEP // 2} {HEIGHT * ((top - value) / (top - bottom) if top > bottom else 0.5):.1f}"
        for at, value in known.items()
    ]
    columns = [Column(title, at * STEP, []) for at, title in enumerate(titles)]
    return Plot(
        columns, bottom, top, f"M{'L'.join(points)}" if points else "", "".join(f"M{each}h0" for each in points)
    )
