"""The dense work of the factorisation: assembling a front and eliminating its pivots.

A front [[A, B], [Bᵀ, C]] becomes the rows [U, U⁻ᵀ B] of the factor, where A = Uᵀ U, and the update
C - Bᵀ A⁻¹ B for its parent. Its upper triangle is stored in tiles of `TILE` columns, each row by row down to
the diagonal, so the products read it in order and nothing is copied. What lies below the diagonal is junk.
"""

from typing import Any, NamedTuple

import numpy as np

from mesosolver.fem.compiled import LANES, inner, kernel
from mesosolver.fem.vectors import between, read, repeat, write

TILE = 3 * LANES
ROWS = 4  # are worked on together
# Pivots that are eliminated together, and rows that they update while in the cache. Both are whole tiles.
PANEL, BAND = 144, 480

type Row = tuple[Any, Any, Any]  # the vectors across a tile


class Fronts(NamedTuple):
    """Children come first. The columns of a front are idle pivots up to `ROWS`, its own, and its border."""

    pivots: np.ndarray  # front f eliminates the unknowns pivots[f]:pivots[f + 1]
    widths: np.ndarray  # with the idle pivots
    sizes: np.ndarray  # with the border too
    borders: np.ndarray  # the later unknowns that the pivots are coupled to, ascending in each front
    border_starts: np.ndarray
    children: np.ndarray
    child_starts: np.ndarray
    elements: np.ndarray  # those whose first unknown is among the pivots
    element_starts: np.ndarray


class Elements(NamedTuple):
    """Of all groups together. Element e has the dofs starts[e]:starts[e + 1]."""

    dofs: np.ndarray
    starts: np.ndarray
    matrices: np.ndarray
    matrix_starts: np.ndarray
    scales: np.ndarray


class Basis(NamedTuple):
    """The unknowns that move each dof, as compressed rows."""

    starts: np.ndarray
    unknowns: np.ndarray
    coefficients: np.ndarray


@inner
def entry(row: int, column: int) -> int:
    tile = int(np.int64(np.uint32(column) // np.uint32(TILE)))  # a signed division would be much slower
    return (tile * (tile + 1) * (TILE // 2) + row - tile) * TILE + column


def storage(sizes: np.ndarray) -> np.ndarray:
    tiles = -(-sizes // TILE)
    return tiles * (tiles + 1) // 2 * TILE**2


@kernel
def add_elements(
    work: np.ndarray,
    at: int,
    chosen: np.ndarray,
    elements: Elements,
    basis: Basis,
    place: np.ndarray,
    shift: float,
) -> None:
    """To the front that begins `at`, where `place` holds the column of each unknown."""
    dofs, starts, matrices, matrix_starts, scales = elements
    most = 0
    for element in chosen:
        count = 0
        for i in range(starts[element], starts[element + 1]):
            count += basis.starts[dofs[i] + 1] - basis.starts[dofs[i]]
        most = max(most, count)
    terms, weights = np.empty((most, 3), np.uint64), np.empty(most)  # in the order of their columns

    for element in chosen:
        count, size = 0, starts[element + 1] - starts[element]
        for i in range(size):
            dof = dofs[starts[element] + i]
            for term in range(basis.starts[dof], basis.starts[dof + 1]):
                column, a = place[basis.unknowns[term]], count
                while a and terms[a - 1, 0] > column:
                    terms[a, 0], terms[a, 1], weights[a] = terms[a - 1, 0], terms[a - 1, 1], weights[a - 1]
                    a -= 1
                terms[a, 0], terms[a, 1], weights[a] = column, i, basis.coefficients[term]
                count += 1
        for a in range(count):
            terms[a, 2] = at + entry(0, np.int64(terms[a, 0]))  # type: ignore[arg-type]
        first = 0
        for a in range(count):
            if terms[a, 0] != terms[first, 0]:  # several dofs may follow one unknown
                first = a
            row, weight = terms[a, 0] * np.uint64(TILE), scales[element] * weights[a]
            source = np.uint64(matrix_starts[element] + size * np.int64(terms[a, 1]))
            work[terms[a, 2] + row] += shift * weight * weights[a] * matrices[source + terms[a, 1]]
            for b in range(np.uint64(first), np.uint64(count)):
                work[terms[b, 2] + row] += weight * weights[b] * matrices[source + terms[b, 1]]


@inner
def add_update(work: np.ndarray, at: int, child: int, width: int, places: np.ndarray) -> None:
    """Of a child with `width` pivots. Columns that stay neighbours in the parent move as one vector."""
    start = 0
    while start < len(places):
        lane, stop = places[start] % LANES, start + 1
        room = min(len(places), start + LANES - lane, start + TILE - (width + start) % TILE)
        while stop < room and places[stop] == places[stop - 1] + 1:
            stop += 1
        source, target = child + entry(width, width + start) - lane, at + entry(0, places[start] - lane)
        for row in range(stop):
            update = between(read(work, source + TILE * row), lane, lane + stop - start)
            into = target + TILE * places[np.uint64(row)]
            write(work, into, read(work, into) + update)
        start = stop


@kernel
def eliminate(work: np.ndarray, at: int, width: int, size: int) -> bool:
    """In place. False if a pivot is not positive."""
    reciprocals = np.empty(width, np.float32)
    for first in range(0, width, PANEL):
        last = min(first + PANEL, width)
        for band in range(first, size, BAND):
            for column in range(band, size, TILE):
                tile = at + entry(0, column)
                for top in range(band, min(band + BAND, column + TILE, size), ROWS):
                    above, depth = at + entry(first, top), min(top, last) - first
                    _subtract_products(work, tile + TILE * top, tile + TILE * first, above, depth)
                    if top < last and not _divide(work, at, top, column, reciprocals):
                        return False
    return True


@inner
def _divide(work: np.ndarray, at: int, top: int, column: int, reciprocals: np.ndarray) -> bool:
    """Finish `ROWS` rows of a tile, from which all those above `top` have been subtracted."""
    tile, zero = at + entry(0, column), repeat(np.float32(0))
    for row in range(top, top + ROWS):
        here, diagonal = tile + TILE * row, at + entry(0, top) + row - top
        for k in range(top, row):
            factor = repeat(work[np.uint64(diagonal + TILE * k)])
            _subtract(work, here, _added((zero, zero, zero), factor, _row(work, tile + TILE * k)))
        if row >= column:
            pivot = work[diagonal + TILE * row]
            if not pivot > 0:
                return False
            reciprocals[row] = np.float32(1) / np.sqrt(pivot)
        for part in range(here, here + TILE, LANES):
            write(work, part, repeat(reciprocals[row]) * read(work, part))
    return True


@inner
def _subtract_products(work: np.ndarray, block: int, tile: int, above: int, depth: int) -> None:
    """From a `block` of four rows of a tile: the first `depth` rows, times those of four columns `above`."""
    zero = repeat(np.float32(0))
    a = b = c = d = zero, zero, zero
    for k in range(0, TILE * depth, TILE):
        row = _row(work, tile + k)
        a = _added(a, repeat(work[np.uint64(above + k)]), row)
        b = _added(b, repeat(work[np.uint64(above + k + 1)]), row)
        c = _added(c, repeat(work[np.uint64(above + k + 2)]), row)
        d = _added(d, repeat(work[np.uint64(above + k + 3)]), row)
    _subtract(work, block, a)
    _subtract(work, block + TILE, b)
    _subtract(work, block + 2 * TILE, c)
    _subtract(work, block + 3 * TILE, d)


@inner
def _row(work: np.ndarray, at: int) -> Row:
    return read(work, at), read(work, at + LANES), read(work, at + 2 * LANES)


@inner
def _added(sums: Row, factor: Any, row: Row) -> Row:
    return sums[0] + factor * row[0], sums[1] + factor * row[1], sums[2] + factor * row[2]


@inner
def _subtract(work: np.ndarray, at: int, row: Row) -> None:
    for part in range(3):
        write(work, at + part * LANES, read(work, at + part * LANES) - row[part])
