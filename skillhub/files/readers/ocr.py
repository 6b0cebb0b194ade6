"""The text in a picture, line by line."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

MAX_SIDE = 2000  # RapidOCR would shrink anything longer, so a tall picture is read in strips.
MAX_STRIPS = 10
OVERLAP = 200
# With no path, RapidOCR downloads a model that it misses or that fails its checksum. These are in its wheel.
_MODELS = {"Det": "*_det_*.onnx", "Cls": "*_cls_*.onnx", "Rec": "*_rec_*.onnx"}


class _Words(NamedTuple):
    middle: float
    left: float
    height: float
    text: str


@cache
def _engine() -> Any:
    import rapidocr

    folder = Path(rapidocr.__file__).parent / "models"
    models = {f"{task}.model_path": str(max(folder.glob(pattern))) for task, pattern in _MODELS.items()}
    return rapidocr.RapidOCR(params={**models, "EngineConfig.onnxruntime.intra_op_num_threads": 2})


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
    for top in range(0, max(1, picture.height - OVERLAP), MAX_SIDE - OVERLAP):
        height = min(MAX_SIDE, picture.height - top)
        # RapidOCR enlarges the shorter side to 736 pixels, which would blow a sliver up.
        strip = Image.new("RGB", (max(picture.width, height // 3), max(height, picture.width // 3)), "white")
        strip.paste(picture.crop((0, top, picture.width, top + height)))
        found = _engine()(strip)
        # A line in an overlap belongs to the strip that has more room around it.
        start, end = (OVERLAP / 2 if top else 0), (height - OVERLAP / 2 if top + height < picture.height else height)
        for box, text in zip(found.boxes, found.txts, strict=True) if getattr(found, "txts", None) else ():
            if start <= (middle := box[:, 1].mean()) < end:
                yield _Words(top + middle, box[:, 0].min(), box[3, 1] - box[0, 1], text)
