from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from skillhub.files.readers.base import Reading, table


def read(data: bytes, reading: Reading) -> Iterator[str]:
    pictures = 0
    for number, slide in enumerate(Presentation(BytesIO(data)).slides, 1):
        title = slide.shapes.title
        hidden = " (hidden)" if slide.element.get("show") in ("0", "false") else ""
        yield f"## Slide {number}{hidden}: {' '.join(title.text.split()) if title else ''}".removesuffix(": ")
        for shape in _ungrouped(slide.shapes):
            if shape.has_text_frame and shape != title:
                yield from _paragraphs(shape.text_frame)
            elif getattr(shape, "has_table", False):
                yield from table([[_lines(cell.text) for cell in row.cells] for row in shape.table.rows])
            elif getattr(shape, "has_chart", False):
                yield from _chart(shape.chart)
            else:
                pictures += isinstance(shape, Picture | GraphicFrame)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) and notes.text.strip():
            yield f"Notes: {_lines(notes.text)}"
        yield ""
    reading.skipped_pictures(pictures)


def _ungrouped(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        yield from _ungrouped(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _lines(text: str) -> str:
    return text.replace("\v", "\n")


def _paragraphs(frame: Any) -> Iterator[str]:
    return ("  " * each.level + _lines(each.text) for each in frame.paragraphs if each.text.strip())


def _chart(chart: Any) -> Iterator[str]:
    yield f"Chart: {chart.chart_title.text_frame.text if chart.has_title else ''}".removesuffix(": ")
    for plot in chart.plots:
        series = [
            [each.name, *("" if value is None else f"{value:.15g}" for value in each.values)] for each in plot.series
        ]
        yield from table([["", *map(str, plot.categories)], *series])
