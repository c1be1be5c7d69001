"""The compiled helpers, with their vector instructions, against NumPy."""

import numba
import numpy as np
import pytest

from arcade_envs import kit

ROOM = kit.capacity(100)
FIELD, ZONE = (-90, -90, 90, 90), (-12, -5, 3, 9)


def crowds(count):
    """Pairs of crowds of every size, with old points left in their unused slots."""
    rng = np.random.default_rng(0)

    def crowd():
        xs, ys = rng.integers(-100, 100, (2, ROOM))
        return xs.astype(np.int32), ys.astype(np.int16), int(rng.integers(ROOM + 1))

    return [(crowd(), crowd()) for _ in range(count)]


def inside(crowd, rect, x=0, y=0):
    xs, ys = crowd[0][: crowd[2]] - x, crowd[1][: crowd[2]] - y
    return np.flatnonzero((rect[0] < xs) & (xs < rect[2]) & (rect[1] < ys) & (ys < rect[3])).tolist()


def test_a_shortlist_has_every_contact_and_little_else():
    shortlist, first_inside = numba.njit(kit.shortlist), numba.njit(kit.first_inside)
    for crowd, others in crowds(100):
        xs, ys, count = crowd
        marks, listed = shortlist(crowd, FIELD, others, ZONE), [count]
        while (index := kit.last_listed(marks, listed[-1])) != kit.NONE:
            listed.append(index)
        strays = set(range(count)) - set(inside(crowd, FIELD))
        hits, close = (
            {index for index in range(count) if inside(others, zone, xs[index], ys[index])}
            for zone in (ZONE, np.add(ZONE, (-1, -1, 1, 1)))
        )
        assert strays | hits <= set(listed[1:]) <= strays | close | set(range(48, count))
        assert first_inside(crowd, (-30, -20, 0, 20)) == [*inside(crowd, (-30, -20, 0, 20)), kit.NONE][0]


def test_lanes_count_their_points_and_find_the_nearest():
    survey = numba.njit(kit.survey_lanes)
    for crowd, _ in crowds(50):
        nearest, counts = np.full(5, 999, np.float32), np.zeros(5, np.float32)
        survey(crowd, -40, -50, 20, nearest, counts)
        for lane in range(5):
            points = inside(crowd, (-41, -51 + 20 * lane, 999, -30 + 20 * lane))
            assert (counts[lane], nearest[lane]) == (len(points), min(crowd[0][points] + 40, default=999))


def test_near_bodies_are_found_in_any_slot_in_use():
    any_near, any_pair_near = numba.njit(kit.any_near), numba.njit(kit.any_pair_near)
    for pair in crowds(100):
        bodies, others = np.zeros((2, ROOM), kit.record(("x", "f8"), ("kind", "u1"), ("y", "f8")))
        (bodies["x"], bodies["y"], count), (others["x"], others["y"], other_count) = pair
        gaps = np.hypot(*(np.subtract.outer(bodies[axis][:count], others[axis]) for axis in "xy"))
        assert any_near(bodies, count, others[0], 15.5) == (gaps[:, 0] <= 15.5).any()
        assert any_pair_near(bodies, count, others, other_count, 2.5) == (gaps[:, :other_count] <= 2.5).any()


@pytest.mark.parametrize(
    ("size", "pitch", "cells"), [(5, 37.1, 8), (16, 21.0, 13), (5, 4.0, 60), (5, 260.0, 1)]
)
def test_no_cell_that_a_body_overlaps_is_left_out(size, pitch, cells):
    for start in np.arange(-40, 320, 0.5):
        touched = {cell for cell in range(cells) if cell * pitch - size < start < cell * pitch + 20}
        assert touched <= set(kit.cells_near(start, size, 20, pitch, cells)) <= set(range(cells))
