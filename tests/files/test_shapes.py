import numpy as np
import pytest

from skillhub.files.readers import shapes


@pytest.mark.parametrize(
    ("rows", "sizes"),
    [
        ("... ...", []),
        ("### ###", [(2, 1)]),
        ("#.# #.# ###", [(2, 2)]),
        ("### #.# #.#", [(2, 2)]),
        ("#.. .#. #..", [(1, 2)]),
        ("..# #.. #..", [(0, 0), (0, 1)]),
        ("##. ... ###", [(1, 0), (2, 0)]),
    ],
)
def test_pixels_that_touch_are_one_patch(rows, sizes):
    mask = np.array([list(row) for row in rows.split()]) == "#"
    assert [tuple(np.ptp(patch, axis=0)) for patch in shapes.patches(mask)] == sizes


def test_a_box_is_tilted_as_its_points_are():
    corners = np.array([(3, 0), (43, 30), (40, 34), (0, 4)], float)
    box = shapes.box_around(np.vstack([corners[::-1], [(20, 17)]]))
    assert box == pytest.approx(corners, abs=0.1)
    assert shapes.sides(shapes.widened(box, 2)) == pytest.approx([54, 9], abs=0.1)
