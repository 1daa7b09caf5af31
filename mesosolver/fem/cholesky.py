"""A multifrontal Cholesky factorisation of Tᵀ K T, straight from the element matrices.

It is worked out in single precision and kept in bytes, so a solution is off by about a percent. It only
preconditions iterations whose residuals are in double precision, so the answer loses nothing.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mesosolver.errors import AnalysisError
from mesosolver.fem.compiled import LANES, kernel
from mesosolver.fem.dissection import dissect
from mesosolver.fem.fronts import (
    ROWS,
    TILE,
    Basis,
    Elements,
    Fronts,
    add_elements,
    add_update,
    eliminate,
    entry,
    storage,
)
from mesosolver.fem.layout import BUILT, KEPT, Layout
from mesosolver.fem.rounding import keep_rows
from mesosolver.fem.stiffness import Stiffness
from mesosolver.fem.team import Team
from mesosolver.fem.triangle import Triangle, backward, forward
from mesosolver.fem.vectors import aligned, read, repeat, write

# Shares by which the diagonal is raised, in turn, until rounding or a loose part leaves no pivot negative.
SHIFTS = (0.0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
IDLE = -1  # in place of the axis of an unknown that moves nothing


class Cholesky:
    """The unknowns are the dofs `free`, in the order of elimination: displacement = `basis` @ unknowns."""

    def __init__(
        self,
        groups: Sequence[np.ndarray],
        substitution: sparse.csr_array,
        free: np.ndarray,
        positions: np.ndarray,
        team: Team | None = None,
    ):
        """`groups` holds the dofs of the elements, and `positions` the place of each node."""
        incidence = sparse.vstack([_incidence(dofs, substitution.shape[0]) for dofs in groups], format="csr")
        incidence = incidence @ abs(substitution)
        nodes, owners = np.unique(free // 3, return_inverse=True)
        by_node = incidence[:, free] @ _incidence(owners[:, None], len(nodes))
        self._team = team or Team()
        splits = (self._team.size - 1).bit_length()
        pieces = dissect((by_node.T @ by_node).tocsr(), positions[nodes], splits)
        fronts = np.empty(len(nodes), int)
        for number, piece in enumerate(pieces):
            fronts[piece.nodes] = number
        self.free = free[np.argsort(fronts[owners], kind="stable")]
        self.basis, incidence = substitution[:, self.free], incidence[:, self.free]

        pivots = np.cumsum([0, *np.bincount(fronts[owners])])
        held = np.flatnonzero(np.diff(incidence.indptr))
        earliest = np.minimum.reduceat(incidence.indices, incidence.indptr[held])
        by_front = np.argsort(earliest, kind="stable")
        held, bounds = held[by_front], np.searchsorted(earliest[by_front], pivots)
        incidence = incidence[held]
        borders: list[np.ndarray] = []
        for number, piece in enumerate(pieces):
            start, stop = incidence.indptr[bounds[number : number + 2]]
            touched = np.concatenate([incidence.indices[start:stop], *(borders[c] for c in piece.children)])
            touched = np.sort(touched[touched >= pivots[number + 1]])
            borders.append(touched[np.diff(touched, prepend=-1) > 0])

        heights, widths = np.array(list(map(len, borders)), int), -(-np.diff(pivots) // ROWS) * ROWS
        children_of = [piece.children for piece in pieces]
        self._fronts = Fronts(
            pivots, widths, widths + heights,
            np.concatenate([[], *borders]).astype(np.uint32), _starts(heights),
            np.array([child for children in children_of for child in children], int),
            _starts(list(map(len, children_of))), held, bounds,
        )  # fmt: skip
        self.operations = float(np.sum(widths * (widths**2 / 3 + heights * (widths + heights))))
        self.triangle = Triangle.empty(self._fronts)
        self._layout = Layout(children_of, storage(self._fronts.sizes).tolist(), splits)
        self._work = aligned(self._layout.size + LANES, np.float32)
        self._pins: list[tuple[np.intp, np.ndarray]] = []

    def hold(self, dofs: np.ndarray) -> None:
        """From the next factorisation on, these unknowns move nothing."""
        self.basis.data[np.isin(self.free, dofs)[self.basis.indices]] = 0
        self.basis.eliminate_zeros()

    def pin(self, dofs: np.ndarray) -> None:
        """Until the next factorisation, solutions add the force that keeps each of these unknowns still."""
        for place in np.flatnonzero(np.isin(self.free, dofs)):
            response = self.solve(np.arange(len(self.free)) == place)
            self._pins.append((place, response / response[place]))

    def factorise(self, stiffnesses: Sequence[Stiffness]) -> None:
        self._pins.clear()
        offsets = _starts([each.matrices.size for each in stiffnesses])
        elements = Elements(
            np.concatenate([each.dofs.ravel() for each in stiffnesses]),
            _starts(np.concatenate([np.full(*each.dofs.shape) for each in stiffnesses])),
            np.concatenate([each.matrices.ravel() for each in stiffnesses]),
            np.concatenate(
                [at + k.shapes * k.dofs.shape[1] ** 2 for at, k in zip(offsets, stiffnesses, strict=False)]
            ),
            np.concatenate([each.scales for each in stiffnesses]),
        )
        if not any(self._factorise(elements, shift) for shift in SHIFTS):
            raise AnalysisError("THE STIFFNESS MATRIX IS SINGULAR. CHECK THE SUPPORTS AND THE ELEMENTS")

    def solve(self, load: np.ndarray) -> np.ndarray:
        x = self._substitute(load)
        for place, shape in self._pins:
            x -= x[place] * shape
        return x

    def _substitute(self, load: np.ndarray) -> np.ndarray:
        x = load.astype(np.float32)
        shared = self._fronts, self.triangle, x
        for wave in self._layout.waves:
            for beyond in self._team.map(lambda branch: forward(branch.start, branch.stop, *shared), wave):
                x[len(x) - len(beyond) :] += beyond
        for wave in self._layout.waves[::-1]:
            self._team.map(lambda branch: backward(branch.start, branch.stop, *shared), wave)
        return x

    def _factorise(self, elements: Elements, shift: float) -> bool:
        basis = Basis(self.basis.indptr, self.basis.indices, self.basis.data)
        axes = np.where(np.bincount(basis.unknowns, minlength=len(self.free)), self.free % 3, IDLE)
        shared = self._fronts, self.triangle, self._work, self._layout.offsets, elements, basis, axes, shift
        return all(
            all(self._team.map(lambda branch: _factorise(branch.start, branch.stop, *shared), wave))
            for wave in self._layout.waves
        )


def _starts(counts: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(counts, dtype=int))


def _incidence(dofs: np.ndarray, size: int) -> sparse.csr_array:
    starts = np.arange(0, dofs.size + 1, dofs.shape[1], dtype=np.int32)
    return sparse.csr_array((np.ones(dofs.size), dofs.ravel().astype(np.int32), starts), (len(dofs), size))


@kernel
def _factorise(
    start: int,
    stop: int,
    fronts: Fronts,
    triangle: Triangle,
    work: np.ndarray,
    offsets: np.ndarray,
    elements: Elements,
    basis: Basis,
    axes: np.ndarray,
    shift: float,
) -> bool:
    borders, border_starts = fronts.borders, fronts.border_starts
    place, places = np.empty(len(axes), np.int64), np.empty(triangle.room, np.int64)
    translations = np.zeros((3, triangle.room), np.float32)
    for front in range(start, stop):
        at, width, size = offsets[front, BUILT], fronts.widths[front], fronts.sizes[front]
        for i in range(0, entry(0, -(-size // TILE) * TILE), LANES):
            write(work, at + i, repeat(np.float32(0)))
        for i in range(size):
            unknown = fronts.pivots[front + 1] - width + i
            if i >= width:
                unknown = borders[border_starts[front] + i - width]
            along = axes[unknown] if unknown >= fronts.pivots[front] else IDLE
            if unknown >= fronts.pivots[front]:
                place[unknown] = i
            work[at + entry(i, i)] = i < width and along == IDLE
            for axis in range(3):
                translations[axis, i] = along == axis

        chosen = fronts.elements[fronts.element_starts[front] : fronts.element_starts[front + 1]]
        add_elements(work, at, chosen, elements, basis, place, shift)
        for child in fronts.children[fronts.child_starts[front] : fronts.child_starts[front + 1]]:
            height = border_starts[child + 1] - border_starts[child]
            for j in range(height):
                places[j] = place[borders[border_starts[child] + j]]
            add_update(work, at, offsets[child, KEPT], fronts.widths[child], places[:height])
        if not eliminate(work, at, width, size):
            return False
        keep_rows(triangle, front, work, at, width, size, translations)
        if offsets[front, KEPT] != at:
            for i in range(0, entry(0, -(-size // TILE) * TILE), LANES):
                write(work, offsets[front, KEPT] + i, read(work, at + i))
    return True
