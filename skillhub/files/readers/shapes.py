"""The patches in a mask, and the tilted boxes around them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Points = NDArray[np.float64]  # A row of x and y for each.
Box = Points  # Its corners, clockwise from the top left.
_TILTS = np.radians(np.arange(-450, 450) / 10)
_AXES = np.array([[np.cos(_TILTS), np.sin(_TILTS)], [-np.sin(_TILTS), np.cos(_TILTS)]]).transpose(2, 0, 1)


def patches(mask: NDArray[np.bool_]) -> list[Points]:
    """For each group of pixels that touch, even at a corner, the middles of its first and last pixel in each row."""
    edges = np.argwhere(np.diff(mask, prepend=False, append=False))
    rows, starts, ends = edges[::2, 0], edges[::2, 1], edges[1::2, 1]
    # With the rows laid end to end, the runs that touch one from above are a range.
    stride = mask.shape[1] + 1
    firsts = np.searchsorted(rows * stride + ends, (rows - 1) * stride + starts)
    lasts = np.searchsorted(rows * stride + starts, (rows - 1) * stride + ends, side="right")
    leaders = list(range(len(rows)))

    def leader(run: int) -> int:
        while leaders[run] != run:
            leaders[run] = leaders[leaders[run]]
            run = leaders[run]
        return run

    for run, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
        for above in range(first, last):
            leaders[leader(run)] = leader(above)
    spans: dict[int, dict[int, list[float]]] = {}
    for run, (row, start, end) in enumerate(zip(rows, starts, ends, strict=True)):
        spans.setdefault(leader(run), {}).setdefault(row, [start, end])[1] = end - 1
    return [np.array([(x, y) for y, span in patch.items() for x in span]) + 0.5 for patch in spans.values()]


def box_around(points: Points) -> Box:
    """The smallest, to a tenth of a degree."""
    turned = _AXES @ points.T
    best = np.ptp(turned, axis=2).prod(axis=1).argmin()
    (left, top), (right, bottom) = turned[best].min(axis=1), turned[best].max(axis=1)
    return np.asarray([(left, top), (right, top), (right, bottom), (left, bottom)] @ _AXES[best])


def sides(box: Box) -> NDArray[np.float64]:
    """Its width and height."""
    return np.asarray(np.linalg.norm(box[[1, 3]] - box[0], axis=1))


def widened(box: Box, margin: float) -> Box:
    directions = (box[[1, 3]] - box[0]) / sides(box)[:, None]
    return np.asarray(box + margin * ([(-1, -1), (1, -1), (1, 1), (-1, 1)] @ directions))


def cut_out(picture: Image.Image, box: Box) -> Image.Image:
    """What is in the box, set straight."""
    width, height = (max(1, round(side)) for side in sides(box))
    corners = box[[0, 3, 2, 1]].ravel().tolist()
    return picture.transform((width, height), Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)
