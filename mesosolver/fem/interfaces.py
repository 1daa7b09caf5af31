"""Cohesive elements with a traction-separation law.

Abaqus integrates them at the corners, so each pair of nodes is a spring of its own. With λ the separation
over that at which damage starts in the same direction, and λf its value at failure, softening is linear:

    D = λf (λ - 1) / (λ (λf - 1))        λf = Gc / (elastic energy at the start of damage)

D never falls, and does not act on a closing normal separation.
"""

import numpy as np

from mesosolver.fem.compiled import inner, kernel
from mesosolver.fem.group import FRACTURE, STORED, VISCOSITY
from mesosolver.fem.lanes import Lanes, greater, lesser, some, sqrt, where
from mesosolver.fem.materials import BENZEGGAGH_KENANE, POWER_LAW, Traction
from mesosolver.fem.shapes import face_frames
from mesosolver.fem.stiffness import Stiffness, dofs_of
from mesosolver.fem.vectors import DOUBLES, aligned_copy, prefetch, read, repeat, total, write

# What is kept of each point, as rows of a pack of `DOUBLES` points. A deleted point has no area.
AREA, DAMAGE, VISCOUS_DAMAGE, NORMAL_SHARE, SHEAR_SHARE, FRAME, SEPARATION, ROWS = 0, 1, 2, 3, 4, 5, 14, 17

# Shares of its stiffness that a point has in the preconditioner: the least, and the most once cracking has
# begun. That suits both an intact point, which may soon crack, and one that is ajar, which may shut again.
SOFTEST, MIDWAY = 0.01, 0.5
AJAR = 20  # times the opening at which damage starts
AHEAD = 3  # packs between those in use and those asked for


class Interfaces:
    """Elements of one type and one section."""

    def __init__(
        self, rows: np.ndarray, nodes: np.ndarray, coordinates: np.ndarray, law: Traction, thickness: float
    ):
        self.rows, self.nodes, self.law = rows, nodes, law
        bottom, top = np.hsplit(nodes, 2)
        self.dofs = dofs_of(np.column_stack([bottom.ravel(), top.ravel()]))
        frames, self._areas = face_frames((coordinates[bottom] + coordinates[top]) / 2)
        self.nodal_volumes = np.tile(self._areas.reshape(bottom.shape), 2) * thickness / 2
        points = np.zeros((-(-bottom.size // DOUBLES) * DOUBLES, ROWS))
        points[: bottom.size, AREA], points[: bottom.size, FRAME:SEPARATION] = (
            self._areas,
            frames.reshape(-1, 9),
        )
        points[:, [NORMAL_SHARE, SHEAR_SHARE]] = 1
        self._packs = aligned_copy(points.reshape(-1, DOUBLES, ROWS).mT)
        self.energies = np.zeros(4)

    def add_forces(self, displacement: np.ndarray, duration: float, commit: bool, forces: np.ndarray) -> None:
        relaxation = duration / (duration + self.law.viscosity)
        _add_forces(self.law, self.dofs, self._packs, displacement, relaxation, commit, forces, self.energies)
        if commit and self.law.deletion and self._packs[:, DAMAGE].max() >= self.law.largest_damage:
            self._delete()

    def _delete(self) -> None:
        """Remove elements that have failed at every point. What they still stored is dissipated."""
        failed = (self._kept(DAMAGE) >= self.law.largest_damage) & (self._kept(SEPARATION) >= 0)
        going = failed.all(axis=1).repeat(failed.shape[1])
        pack, lane = np.divmod(np.flatnonzero(going), DOUBLES)
        points = self._packs[pack, :, lane]
        intact = points[:, AREA] * (1 - points[:, VISCOUS_DAMAGE])
        stored = intact @ points[:, SEPARATION:] ** 2 @ self.law.stiffness / 2
        self.energies[[STORED, FRACTURE]] += -stored, stored
        self._packs[pack, AREA, lane] = 0

    def stiffness(self) -> Stiffness:
        points = self._packs.mT.reshape(-1, ROWS)[: len(self.dofs)]
        shares = points[:, [NORMAL_SHARE, SHEAR_SHARE, SHEAR_SHARE]] * (points[:, [AREA]] > 0)
        shares = shares.clip(SOFTEST, MIDWAY if points[:, DAMAGE].any() else 1)
        springs, frames = shares * self.law.stiffness, points[:, FRAME:SEPARATION]
        jumps = np.concatenate([-frames.reshape(-1, 3, 3), frames.reshape(-1, 3, 3)], axis=2)
        matrices = jumps.transpose(0, 2, 1) @ (springs[:, :, None] * jumps)
        return Stiffness(self.dofs, np.arange(len(matrices)), matrices, self._areas)

    def field(self, variable: str, displacement: np.ndarray) -> np.ndarray | None:
        match variable:
            case "SDEG":
                return self._kept(VISCOUS_DAMAGE).mean(axis=1)
            case "STATUS":
                return 1.0 * self._kept(AREA).any(axis=1)
        return None

    def _kept(self, row: int) -> np.ndarray:
        """By element and corner."""
        return self._packs[:, row].ravel()[: len(self.dofs)].reshape(len(self.rows), -1)


@inner
def _damage(law: Traction, opening: Lanes, first: Lanes, second: Lanes) -> Lanes:
    """What a separation causes when it is reached along a straight line."""
    tractions = (law.stiffness[0] * opening, law.stiffness[1] * first, law.stiffness[2] * second)
    a, b, c = tractions[0] / law.strength[0], tractions[1] / law.strength[1], tractions[2] / law.strength[2]
    criterion = a * a + b * b + c * c if law.quadratic else greater(greater(a * a, b * b), c * c)
    if not some(criterion > 1):
        return repeat(0.0)
    a, b, c = tractions[0] * opening / 2, tractions[1] * first / 2, tractions[2] * second / 2
    stored, toughness = a + b + c, repeat(law.energy[0])
    if law.mixing == BENZEGGAGH_KENANE:
        toughness = toughness + (law.energy[1] - law.energy[0]) * ((b + c) / stored) ** law.power
    elif law.mixing == POWER_LAW:
        a, b, c = a / law.energy[0], b / law.energy[1], c / law.energy[2]
        toughness = stored / (a**law.power + b**law.power + c**law.power) ** (1 / law.power)
    reached, failure = sqrt(criterion), toughness * criterion / stored
    softened = where(reached < failure, failure * (reached - 1) / (reached * (failure - 1)), 1)
    return where(criterion > 1, lesser(softened, law.largest_damage), 0)


@inner
def _get(packs: np.ndarray, pack: int, row: int) -> Lanes:
    return read(packs, DOUBLES * (ROWS * pack + row))


@inner
def _set(packs: np.ndarray, pack: int, row: int, lanes: Lanes) -> None:
    write(packs, DOUBLES * (ROWS * pack + row), lanes)


@kernel
def _add_forces(
    law: Traction,
    dofs: np.ndarray,
    packs: np.ndarray,
    displacement: np.ndarray,
    relaxation: float,
    commit: bool,
    forces: np.ndarray,
    energies: np.ndarray,
) -> None:
    if commit:
        energies[STORED] = 0.0
    work = np.zeros((3, DOUBLES))  # the jumps of a pack, then its forces
    for pack in range(len(packs)):
        for row in range(SEPARATION):
            prefetch(packs, DOUBLES * (ROWS * (pack + AHEAD) + row))
        start = DOUBLES * pack
        count = min(DOUBLES, len(dofs) - start)
        for lane in range(count):
            point = np.uint64(start + lane)
            for axis in range(3):
                work[axis, lane] = displacement[dofs[point, 3 + axis]] - displacement[dofs[point, axis]]
        normal = first = second = repeat(0.0)
        for axis in range(3):
            jump = read(work, DOUBLES * axis)
            normal = normal + _get(packs, pack, FRAME + axis) * jump
            first = first + _get(packs, pack, FRAME + 3 + axis) * jump
            second = second + _get(packs, pack, FRAME + 6 + axis) * jump

        pull, first, second = _resist(law, packs, pack, normal, first, second, relaxation, commit, energies)
        for axis in range(3):
            force = _get(packs, pack, FRAME + axis) * pull + _get(packs, pack, FRAME + 3 + axis) * first
            write(work, DOUBLES * axis, force + _get(packs, pack, FRAME + 6 + axis) * second)
        for lane in range(count):
            point = np.uint64(start + lane)
            for axis in range(3):
                part = work[axis, lane]
                forces[dofs[point, axis]] -= part
                forces[dofs[point, 3 + axis]] += part


@inner
def _resist(
    law: Traction,
    packs: np.ndarray,
    pack: int,
    normal: Lanes,
    first: Lanes,
    second: Lanes,
    relaxation: float,
    commit: bool,
    energies: np.ndarray,
) -> tuple[Lanes, Lanes, Lanes]:
    """The forces against a separation, in the same frame."""
    opening, area, old_damage = greater(normal, 0), _get(packs, pack, AREA), _get(packs, pack, VISCOUS_DAMAGE)
    inviscid = greater(_get(packs, pack, DAMAGE), _damage(law, opening, first, second))
    damage = old_damage + where(area > 0, relaxation, 0) * (inviscid - old_damage)
    least = where(law.stiffness[0] * normal < AJAR * law.strength[0], MIDWAY, 0)
    _set(packs, pack, NORMAL_SHARE, where(normal > 0, greater(1 - damage, least), 1))
    _set(packs, pack, SHEAR_SHARE, 1 - damage)

    pull = area * law.stiffness[0] * (normal - damage * opening)
    first_shear = area * law.stiffness[1] * (1 - damage) * first
    second_shear = area * law.stiffness[2] * (1 - damage) * second
    if commit:
        energies[STORED] += total(pull * normal + first_shear * first + second_shear * second) / 2
        released = overstress_work = repeat(0.0)
        for axis, new in enumerate((opening, first, second)):
            old, spring = _get(packs, pack, SEPARATION + axis), area * law.stiffness[axis]
            old = greater(old, 0) if axis == 0 else old
            released = released + spring * (damage - old_damage) * old * new / 2
            overstress_work = overstress_work + spring * (inviscid - damage) * new * (new - old)
        energies[FRACTURE] += total(released - overstress_work)
        energies[VISCOSITY] += total(overstress_work)
        _set(packs, pack, DAMAGE, inviscid)
        _set(packs, pack, VISCOUS_DAMAGE, damage)
        for axis, new in enumerate((normal, first, second)):
            _set(packs, pack, SEPARATION + axis, new)
    return pull, first_shear, second_shear
