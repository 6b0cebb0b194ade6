import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from skillhub.files.readers.base import MAX_CHARACTERS, Reading, table

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<!\[)([$€£¥₹₩])")


def read(data: bytes, _: Reading) -> Iterator[str]:
    """A file holds each formula and its last result, and openpyxl gives one or the other."""
    results, formulas = (load_workbook(BytesIO(data), read_only=True, data_only=only) for only in (True, False))
    for sheet, written in zip(results.worksheets, formulas.worksheets, strict=True):
        yield f"## Sheet: {sheet.title}{'' if sheet.sheet_state == 'visible' else ' (hidden)'}"
        rows = list(_rows(sheet, written))
        letters = [get_column_letter(column) for column in range(1, max(map(len, rows), default=0))]
        yield from table([["Row", *letters], *rows]) if rows else ["(empty)\n"]


def _rows(sheet: Any, written: Any) -> Iterator[list[str]]:
    # Some programs state a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    written.reset_dimensions()
    size = 0
    for number, (results, formulas) in enumerate(zip(sheet.rows, written.rows, strict=True), 1):
        cells = [_text(result, formula) for result, formula in zip(results, formulas, strict=True)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield [str(number), *cells]
            if (size := size + sum(len(cell) + 3 for cell in cells)) > MAX_CHARACTERS:
                return


def _text(cell: Any, written: Any) -> str:
    match cell.value:
        case None if written.data_type == "f" and cell.data_type not in ("s", "str"):
            return f"{getattr(written.value, 'text', written.value)} (not calculated)"
        case None:
            return ""
        case bool():
            return str(cell.value).upper()
        case datetime():
            return (
                cell.value.date().isoformat() if cell.value.time() == time() else cell.value.isoformat(" ", "seconds")
            )
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.value.total_seconds())), 60)
            return f"{'-' * (cell.value < timedelta())}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case int() | float():
            return _number(cell.value, cell.number_format)
    return str(cell.value).strip()


def _number(value: float, style: str) -> str:
    """In full, but with what its format adds to the meaning. Excel itself shows 15 digits."""
    if "%" in _LITERALS.sub("", style):
        return f"{value * 100:.15g}%"
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    if currency := _CURRENCY.search(style):
        return f"{digits} {currency[1] or currency[2]}"
    return digits.zfill(len(style)) if set(style) == {"0"} else digits
