"""Runs PaddleOCR's three models: one finds the text, one says if it is upside down, and one reads it.

The weights and thresholds are RapidOCR's. Its code is never imported, since that needs OpenCV, which takes 152 MiB.
"""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from skillhub.files.readers import shapes

MIN_SIDE = 736  # The shorter side of a picture is enlarged to this.
LINE_HEIGHT = 48


def read(picture: Image.Image) -> Iterator[tuple[shapes.Box, str]]:
    for box in _boxes(picture):
        line = shapes.cut_out(picture, box)
        if line.height >= 1.5 * line.width:
            line = line.transpose(Image.Transpose.ROTATE_90)
        width = round(LINE_HEIGHT * line.width / line.height)
        line = line.resize((width, LINE_HEIGHT), Image.Resampling.BILINEAR)
        confidence, text = _text(line)
        if _looks_upside_down(line):
            confidence, text = max((confidence, text), _text(line.transpose(Image.Transpose.ROTATE_180)))
        if confidence >= 0.5 and text.strip():
            yield box, text


def _boxes(picture: Image.Image) -> Iterator[shapes.Box]:
    scale = max(1, MIN_SIDE / min(picture.size))
    width, height = (32 * round(side * scale / 32) for side in picture.size)
    chances = _run("det", picture.resize((width, height), Image.Resampling.BILINEAR))[0]
    chart, is_text = Image.fromarray(chances), chances > 0.3
    is_text[1:] |= is_text[:-1]
    is_text[:, 1:] |= is_text[:, :-1]
    for patch in shapes.patches(is_text):
        core = shapes.box_around(patch)
        sides = shapes.sides(core)
        if min(sides) >= 3 and np.asarray(shapes.cut_out(chart, core)).mean() >= 0.5:
            # The model marks only the middle of a line. Its margin goes by the area over the perimeter.
            box = shapes.widened(core, 1.6 * sides.prod() / (2 * sides.sum()))
            yield (box * picture.size / (width, height)).clip(0, picture.size)


def _looks_upside_down(line: Image.Image) -> bool:
    squeezed = line.resize((min(line.width, 192), LINE_HEIGHT), Image.Resampling.BILINEAR)
    return bool(_run("cls", squeezed, min_width=192)[1] > 0.9)


def _text(line: Image.Image) -> tuple[float, str]:
    """Each slice of the line gets a character or a blank, and a run of the same character counts once."""
    chances = _run("rec", line, min_width=320)
    best = chances.argmax(axis=1)
    kept = (best != 0) & (np.diff(best, prepend=0) != 0)
    if not kept.any():
        return 0, ""
    return float(chances.max(axis=1)[kept].mean()), "".join(_characters()[index] for index in best[kept])


@cache
def _characters() -> list[str]:
    return ["", *_model("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _run(task: str, picture: Image.Image, min_width: int = 0) -> NDArray[np.float32]:
    """Each model takes planes of blue, green and red, from -1 to 1."""
    planes = np.asarray(picture, np.float32).transpose(2, 0, 1)[::-1] / 127.5 - 1
    planes = np.pad(planes, [(0, 0), (0, 0), (0, max(0, min_width - picture.width))])
    return np.asarray(_model(task).run(None, {"x": planes[None]})[0][0])


@cache
def _model(task: str) -> onnxruntime.InferenceSession:
    folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 2, False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Or an idle model slows the busy one.
    return onnxruntime.InferenceSession(max(folder.glob(f"*_{task}_*.onnx")), options, ["CPUExecutionProvider"])
