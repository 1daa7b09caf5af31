"""Rounds the rows of an eliminated front to the bytes of the factor.

A rigid translation strains nothing, so it is the sum of large entries that cancel, and plain rounding would
stiffen every smooth displacement. So what a row loses in each direction goes to its own node in the corner.
"""

import math

import numpy as np

from mesosolver.fem.compiled import LANES, inner
from mesosolver.fem.fronts import ROWS, entry
from mesosolver.fem.triangle import BLOCK, CORNER, PER_OCTAVE, UNITS, Triangle
from mesosolver.fem.vectors import between, envelope, largest, read, repeat, total, write


@inner
def keep_rows(
    triangle: Triangle, front: int, work: np.ndarray, at: int, width: int, size: int, translations: np.ndarray
) -> None:
    """Of the front that begins `at`. Each of the three `translations` is 1 in the columns that it moves."""
    strips, corners, transposed_corners, values, units, starts, scales, room = triangle
    zero = repeat(np.float32(0))
    for top in range(0, width, LANES):
        strip, rows = strips[front] + top // LANES, min(LANES, width - top)
        block, corner = starts[strip], transposed_corners[CORNER * strip : CORNER * (strip + 1)]
        for i in range(LANES):
            row = read(work, at + entry(top + i, top)) if i < rows else repeat(np.float32(1))
            write(corner, LANES * i, between(row, i, LANES if i < rows else i + 1))
        for i in range(rows):
            if i % ROWS == 0:
                first = block
                block = _choose_units(triangle, LANES * strip + i, first, work, at, top + i, size)
            scale, x, y, z = scales[LANES * strip + i], zero, zero, zero
            for number in range(first, block):
                column, into = top + LANES * (1 + number - first), BLOCK * number + i % ROWS * LANES
                unit = scale * UNITS[units[np.uint64(number)]]
                exact = read(work, at + entry(top + i, column))
                write(values, into, repeat(np.float32(1) / unit) * exact)
                lost = exact - repeat(unit) * read(values, into)
                x, y = x + lost * read(translations, column), y + lost * read(translations, room + column)
                z = z + lost * read(translations, 2 * room + column)
            for axis, loss in enumerate((total(x), total(y), total(z))):
                corner[LANES * i + _nearest(translations, axis, top, rows, i)] += loss
        _invert(corner, corners[CORNER * strip : CORNER * (strip + 1)])


@inner
def _choose_units(
    triangle: Triangle, row: int, block: int, work: np.ndarray, at: int, top: int, size: int
) -> int:
    """Scale `ROWS` rows from `top` on, and give each of their blocks a unit. Return the block after them."""
    scales, tiny = triangle.scales, repeat(np.float32(1e-9))
    columns = range((top // LANES + 1) * LANES, size, LANES)
    for i in range(ROWS):
        bounds = tiny * tiny
        for column in columns:
            bounds = envelope(bounds, read(work, at + entry(top + i, column)))
        scales[row + i] = largest(bounds)
    for column in columns:
        bounds = tiny
        for i in range(ROWS):
            share = repeat(np.float32(1) / scales[row + i]) * read(work, at + entry(top + i, column))
            bounds = envelope(bounds, share)
        triangle.units[block] = int(-PER_OCTAVE * math.log2(largest(bounds)))
        block += 1
    return block


@inner
def _nearest(translations: np.ndarray, axis: int, top: int, rows: int, row: int) -> int:
    """The column of the corner that moves along `axis` at the row's node, or else at the nearest in order."""
    own = row + axis - int(translations[1, top + row] + 2 * translations[2, top + row])
    for distance in range(LANES):
        for column in (own - distance, own + distance):
            if 0 <= column < rows and translations[axis, top + column]:
                return column
    return row


@inner
def _invert(corner: np.ndarray, inverse: np.ndarray) -> None:
    """By Gauss and Jordan, with no pivoting, since it is nearly triangular. `corner` gets the transpose."""
    for i in range(LANES):
        write(inverse, LANES * i, between(repeat(np.float32(1)), i, i + 1))
    for i in range(LANES):
        reciprocal = repeat(np.float32(1) / corner[LANES * i + i])
        left, right = reciprocal * read(corner, LANES * i), reciprocal * read(inverse, LANES * i)
        for k in range(LANES):
            factor = repeat(corner[LANES * k + i])
            write(corner, LANES * k, left if k == i else read(corner, LANES * k) - factor * left)
            write(inverse, LANES * k, right if k == i else read(inverse, LANES * k) - factor * right)
    for i in range(LANES):
        for k in range(LANES):
            corner[LANES * k + i] = inverse[LANES * i + k]
