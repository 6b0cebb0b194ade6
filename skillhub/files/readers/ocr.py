"""The text in a picture, line by line."""

from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

MAX_SIDE = 2000  # This bounds the models' time and memory, so a tall picture is read in strips.
MAX_STRIPS = 10
OVERLAP = 200


class _Words(NamedTuple):
    middle: float
    left: float
    height: float
    text: str


def lines(picture: Image.Image) -> list[str]:
    picture = picture.convert("RGB")
    # A page or a photograph is read whole. Only a long screenshot or receipt is worth cutting up.
    picture.thumbnail((MAX_SIDE, MAX_SIDE * (MAX_STRIPS if picture.height > 2 * picture.width else 1)))
    rows: list[list[_Words]] = []
    for words in sorted(_all_words(picture)):
        if rows and words.middle - rows[-1][0].middle < min(words.height, rows[-1][0].height) / 2:
            rows[-1].append(words)
        else:
            rows.append([words])
    return ["  ".join(words.text for words in sorted(row, key=lambda words: words.left)) for row in rows]


def _all_words(picture: Image.Image) -> Iterator[_Words]:
    from skillhub.files.readers import ocr_models

    for top in range(0, max(1, picture.height - OVERLAP), MAX_SIDE - OVERLAP):
        height = min(MAX_SIDE, picture.height - top)
        # The shorter side is enlarged for the models, which would blow a sliver up.
        strip = Image.new("RGB", (max(picture.width, height // 3), max(height, picture.width // 3)), "white")
        strip.paste(picture.crop((0, top, picture.width, top + height)))
        # A line in an overlap belongs to the strip that has more room around it.
        start, end = (OVERLAP / 2 if top else 0), (height - OVERLAP / 2 if top + height < picture.height else height)
        for box, text in ocr_models.read(strip):
            if start <= (middle := box[:, 1].mean()) < end:
                yield _Words(top + middle, box[:, 0].min(), box[3, 1] - box[0, 1], text)
