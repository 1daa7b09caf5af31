"""A triangular factor U in one byte an entry, and solutions of Uᵀ U x = b.

A solution does little but read the factor forwards and then backwards, so its time goes with the factor's
bytes. The rows of a front are kept in strips of `LANES`. A strip's corner on the diagonal is kept inverted,
so that none of its rows waits for another.
"""

from typing import NamedTuple

import numpy as np

from mesosolver.fem.compiled import LANES, inner, kernel
from mesosolver.fem.fronts import ROWS, Fronts
from mesosolver.fem.vectors import (
    Vector,
    aligned,
    prefetch,
    read,
    repeat,
    total,
    write,
)

PER_OCTAVE = 8
UNITS = (0.5 ** (np.arange(256) / PER_OCTAVE) / 127).astype(np.float32)  # that a block's integers may count
BLOCK, CORNER = ROWS * LANES, LANES * LANES
AHEAD = 4096  # values between those in use and those asked for


class Triangle(NamedTuple):
    strips: np.ndarray  # front f has the strips strips[f]:strips[f + 1]
    corners: np.ndarray  # the inverses. A row past the last pivot is one of the identity
    transposed_corners: np.ndarray
    values: np.ndarray  # the part right of the corner, in blocks of `ROWS` by `LANES`
    units: np.ndarray  # of each block, as a place in `UNITS`
    starts: np.ndarray  # the first block of each strip
    scales: np.ndarray  # of each row. An entry is value · unit · scale
    room: int  # enough for the unknowns of one front

    @staticmethod
    def empty(fronts: Fronts) -> Triangle:
        counts = -(-fronts.widths // LANES)
        strips = np.append(0, np.cumsum(counts))
        tops = LANES * (np.arange(strips[-1]) - strips[:-1].repeat(counts))
        rows = np.minimum(fronts.widths.repeat(counts) - tops, LANES)
        starts = np.append(0, np.cumsum(rows // ROWS * ((fronts.sizes.repeat(counts) - 1 - tops) // LANES)))
        return Triangle(
            strips,
            aligned(CORNER * len(tops), np.float32),
            aligned(CORNER * len(tops), np.float32),
            aligned(BLOCK * starts[-1], np.int8),
            aligned(starts[-1], np.uint8),
            starts,
            aligned(LANES * len(tops), np.float32),
            int(fronts.sizes.max(initial=0)) + 2 * LANES,
        )


@inner
def _turn(corners: np.ndarray, strip: int, following: int, local: np.ndarray, top: int) -> Vector:
    even = odd = repeat(np.float32(0))
    for i in range(0, LANES, 2):
        prefetch(corners, CORNER * following + LANES * i)
        prefetch(corners, CORNER * following + LANES * (i + 1))
        even = even + repeat(local[np.uint64(top + i)]) * read(corners, CORNER * strip + LANES * i)
        odd = odd + repeat(local[np.uint64(top + i + 1)]) * read(corners, CORNER * strip + LANES * (i + 1))
    return even + odd


@inner
def _take_pivots(fronts: Fronts, front: int, x: np.ndarray, local: np.ndarray) -> None:
    write(local, 0, repeat(np.float32(0)))
    shift = fronts.widths[front] - fronts.pivots[front + 1]
    for unknown in range(fronts.pivots[front], fronts.pivots[front + 1]):
        local[np.uint64(unknown + shift)] = x[np.uint64(unknown)]


@inner
def _give_pivots(fronts: Fronts, front: int, x: np.ndarray, local: np.ndarray) -> None:
    shift = fronts.widths[front] - fronts.pivots[front + 1]
    for unknown in range(fronts.pivots[front], fronts.pivots[front + 1]):
        x[np.uint64(unknown)] = local[np.uint64(unknown + shift)]


@kernel
def forward(start: int, stop: int, fronts: Fronts, triangle: Triangle, x: np.ndarray) -> np.ndarray:
    """Solve Uᵀ y = b in place, over a branch of fronts. Return what that adds to the branch's border.

    So it writes only its own unknowns, and branches can run side by side.
    """
    strips, corners, _, values, units, starts, scales, room = triangle
    borders, limit = fronts.borders, fronts.pivots[stop]
    y, local, beyond = np.zeros(LANES, np.float32), _aligned(room), np.zeros(len(x) - limit, np.float32)
    for front in range(start, stop):
        width, size = fronts.widths[front], fronts.sizes[front]
        border = fronts.border_starts[front] - width
        _take_pivots(fronts, front, x, local)
        for j in range(width, size + LANES, LANES):
            write(local, j, repeat(np.float32(0)))
        for strip in range(strips[front], strips[front + 1]):
            top, block = LANES * (strip - strips[front]), starts[strip]
            solved = _turn(corners, strip, strip + 1, local, top)
            write(local, top, solved)
            write(y, 0, solved * read(scales, LANES * strip))
            for i in range(0, min(LANES, width - top), ROWS):
                a, b, c, d = repeat(y[i]), repeat(y[i + 1]), repeat(y[i + 2]), repeat(y[i + 3])
                for j in range(top + LANES, size, LANES):
                    at, unit = BLOCK * block, repeat(UNITS[units[np.uint64(block)]])
                    prefetch(values, at + AHEAD)
                    part = a * read(values, at) + b * read(values, at + LANES)
                    part = part + c * read(values, at + 2 * LANES) + d * read(values, at + 3 * LANES)
                    write(local, j, read(local, j) - unit * part)
                    block += 1
        _give_pivots(fronts, front, x, local)
        for j in range(width, size):
            unknown = borders[np.uint64(border + j)]
            if unknown < limit:
                x[unknown] += local[np.uint64(j)]
            else:
                beyond[np.uint64(unknown - limit)] += local[np.uint64(j)]
    return beyond


@kernel
def backward(start: int, stop: int, fronts: Fronts, triangle: Triangle, x: np.ndarray) -> None:
    """Solve U x = y in place, over a branch whose border is solved."""
    strips, _, transposed_corners, values, units, starts, scales, room = triangle
    local, zero = _aligned(room), repeat(np.float32(0))
    for front in range(stop - 1, start - 1, -1):
        width, size = fronts.widths[front], fronts.sizes[front]
        border = fronts.border_starts[front] - width
        _take_pivots(fronts, front, x, local)
        for j in range(width, size):
            local[np.uint64(j)] = x[fronts.borders[np.uint64(border + j)]]
        write(local, size, zero)
        for strip in range(strips[front + 1] - 1, strips[front] - 1, -1):
            top, block = LANES * (strip - strips[front]), starts[strip + 1]
            for i in range(top + min(LANES, width - top) - ROWS, top - 1, -ROWS):
                p = q = r = s = zero
                for j in range((size - 1) // LANES * LANES, top, -LANES):
                    block -= 1
                    at, unit = BLOCK * block, repeat(UNITS[units[np.uint64(block)]])
                    prefetch(values, at - AHEAD)
                    known = unit * read(local, j)
                    p, q = p + known * read(values, at), q + known * read(values, at + LANES)
                    r, s = r + known * read(values, at + 2 * LANES), s + known * read(values, at + 3 * LANES)
                for k, part in enumerate((total(p), total(q), total(r), total(s))):
                    local[np.uint64(i + k)] -= part * scales[np.uint64(LANES * strip + i - top + k)]
            write(local, top, _turn(transposed_corners, strip, strip - 1, local, top))
        _give_pivots(fronts, front, x, local)


@kernel
def _aligned(count: int) -> np.ndarray:
    spare = np.zeros(count + 16, np.float32)
    return spare[(64 - spare.ctypes.data % 64) % 64 // 4 :]
