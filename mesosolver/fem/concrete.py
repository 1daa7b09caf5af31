"""Bricks and tetrahedra of Concrete Damaged Plasticity.

Viscosity is that of Duvaut and Lions: the stress is (1 - dv) D (ε - εv), where εv and dv relax towards the
plastic strain and the damage of the inviscid law.

Points are treated in packs of `DOUBLES`: those of one brick, or of as many elements with a single point.
"""

from typing import NamedTuple

import numpy as np

from mesosolver.fem.compiled import inner, kernel
from mesosolver.fem.group import FLOW, FRACTURE, STORED, VISCOSITY
from mesosolver.fem.lanes import Lanes, some
from mesosolver.fem.materials import Elasticity, Hardening, Plasticity
from mesosolver.fem.plasticity import return_map, surely_elastic
from mesosolver.fem.solids import ElasticSolids
from mesosolver.fem.stiffness import Stiffness, multiply
from mesosolver.fem.tensors import Tensor, combine, dot, hooke, load, scaled, store
from mesosolver.fem.vectors import DOUBLES, aligned, aligned_copy, read, repeat, total, write

# Places in the history of a pack. Tensors take six vectors.
PLASTIC, CRACKING, CRUSHING, VISCOUS, DAMAGE, GUESS, ELASTIC, PACK = (
    DOUBLES * vectors for vectors in (0, 6, 7, 8, 14, 15, 16, 22)
)
SOFTEST = 0.005  # the least share of its stiffness that an element keeps in the preconditioner


class Packs(NamedTuple):
    """Points past the last element have no volume."""

    volumes: np.ndarray
    lengths: np.ndarray
    retained: np.ndarray  # the share of its shear stiffness that each point has
    history: np.ndarray
    yielded: np.ndarray  # whether any point of a pack ever has


class ConcreteSolids(ElasticSolids):
    def __init__(
        self,
        rows: np.ndarray,
        nodes: np.ndarray,
        coordinates: np.ndarray,
        law: Plasticity,
        tables: Hardening,
        reduced: bool = False,
    ):
        super().__init__(rows, nodes, coordinates, Elasticity(law.bulk, law.shear), reduced)
        self.law, self.tables = law, tables
        volumes = self.shapes.volumes[self.shapes.of_elements]
        lengths = np.cbrt(volumes.sum(axis=1)) if tables.by_displacement else np.ones(len(rows))
        self._points, spare = volumes.shape[1], (0, -volumes.size % DOUBLES)
        volumes, lengths = np.pad(volumes.ravel(), spare), np.pad(lengths.repeat(self._points), spare)
        count = len(volumes) // DOUBLES
        self._packs = Packs(
            volumes, lengths, np.ones_like(volumes), aligned(count * PACK, np.float64), np.zeros(count, bool)
        )
        self.shapes = self.shapes._replace(operators=aligned_copy(self.shapes.operators))
        self._transposes = aligned_copy(self.shapes.operators.mT)

    def add_forces(self, displacement: np.ndarray, duration: float, commit: bool, forces: np.ndarray) -> None:
        _add_forces(
            self.law, self.tables, self._packs, (0,) * self._points, (0,) * self.nodes.shape[1], self.dofs,
            self.shapes.of_elements, self.shapes.operators, self._transposes, displacement,
            duration / (duration + self.law.viscosity), commit, forces, self.energies,
        )  # fmt: skip

    def stiffness(self) -> Stiffness:
        return self.elastic._replace(scales=np.maximum(self._mean(self._packs.retained), SOFTEST))

    def field(self, variable: str, displacement: np.ndarray) -> np.ndarray | None:
        match variable:
            case "S":
                intact = 1 - self._history(DAMAGE)
                return self._tensor(ELASTIC, intact) @ self.elasticity
            case "PE":
                return self._tensor(VISCOUS)
            case "PEEQT" | "PEEQ" | "SDEG":
                values = self._history({"PEEQT": CRACKING, "PEEQ": CRUSHING, "SDEG": DAMAGE}[variable])
            case "DAMAGET":
                values = np.interp(self._history(CRACKING) * self._packs.lengths, *self.tables.tension.T[::2])
            case "DAMAGEC":
                values = np.interp(self._history(CRUSHING), *self.tables.compression.T[::2])
            case _:
                return super().field(variable, displacement)
        return self._mean(values)

    def _history(self, place: int) -> np.ndarray:
        return self._packs.history.reshape(-1, PACK)[:, place : place + DOUBLES].ravel()

    def _tensor(self, place: int, factor: np.ndarray | float = 1.0) -> np.ndarray:
        return np.column_stack([self._mean(factor * self._history(place + DOUBLES * k)) for k in range(6)])

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, self._points)[: len(self.rows)].mean(axis=1)


@kernel
def _add_forces(
    law: Plasticity,
    tables: Hardening,
    packs: Packs,
    each_point: tuple[int, ...],
    each_node: tuple[int, ...],
    dofs: np.ndarray,
    shapes: np.ndarray,
    operators: np.ndarray,
    transposes: np.ndarray,
    displacement: np.ndarray,
    relaxation: float,
    commit: bool,
    forces: np.ndarray,
    energies: np.ndarray,
) -> None:
    """The length of a tuple is part of its type, so the compiler knows the sizes of the element."""
    points, size = len(each_point), 3 * len(each_node)
    members, tension, compression = DOUBLES // points, tables.tension[0, 1], tables.compression[0, 1]
    work = np.zeros(6 * DOUBLES)  # the strains of a pack, then its stresses times volumes
    nodal, own = np.empty(size), np.empty(6 * points) if members > 1 else work
    stored = repeat(0.0)
    for pack in range(len(packs.yielded)):
        first, at = members * pack, PACK * pack
        for member in range(members):
            element = min(first + member, len(dofs) - 1)
            for i in range(size):
                nodal[i] = displacement[dofs[element, i]]
            multiply(nodal, operators, shapes[element], size, 6 * points, own)
            if members > 1:
                for k in range(6):
                    work[DOUBLES * k + member] = own[k]

        elastic, volumes = load(work, 0), read(packs.volumes, DOUBLES * pack)
        stress, share = hooke(law.bulk, law.shear, elastic), repeat(1.0)
        if packs.yielded[pack] or not surely_elastic(law, tension, compression, stress):
            elastic, stress, share = _update(law, tables, packs, pack, elastic, relaxation, commit, energies)
        if commit:
            store(packs.history, at + ELASTIC, elastic)
            stored = stored + volumes * dot(stress, elastic)
        write(packs.retained, DOUBLES * pack, share)
        store(work, 0, scaled(volumes, stress))

        for element in range(first, min(first + members, len(dofs))):
            if members > 1:
                for k in range(6):
                    own[k] = work[DOUBLES * k + element - first]
            multiply(own, transposes, shapes[element], 6 * points, size, nodal)
            for i in range(size):
                forces[dofs[element, i]] += nodal[i]
    if commit:
        energies[STORED] = total(stored) / 2


@inner
def _update(
    law: Plasticity,
    tables: Hardening,
    packs: Packs,
    pack: int,
    strain: Tensor,
    relaxation: float,
    commit: bool,
    energies: np.ndarray,
) -> tuple[Tensor, Tensor, Lanes]:
    """The elastic strain and the stress, and the share of its shear stiffness that each point retains."""
    history, at, length = packs.history, PACK * pack, read(packs.lengths, DOUBLES * pack)
    plastic = load(history, at + PLASTIC)
    trial = hooke(law.bulk, law.shear, combine(1.0, strain, -1.0, plastic))
    cracking, crushing = read(history, at + CRACKING), read(history, at + CRUSHING)
    x, state, flow = return_map(law, tables, trial, cracking, crushing, length, read(history, at + GUESS))
    write(history, at + GUESS, x)
    plastic = combine(1.0, plastic, 1.0, flow)
    old_viscous, old_damage = load(history, at + VISCOUS), read(history, at + DAMAGE)
    viscous = combine(1 - relaxation, old_viscous, relaxation, plastic)
    damage = old_damage + relaxation * (state.damage - old_damage)
    elastic = combine(1.0, strain, -1.0, viscous)
    stress = scaled(1 - damage, hooke(law.bulk, law.shear, elastic))
    if commit:
        volumes = read(packs.volumes, DOUBLES * pack)
        old_effective = hooke(law.bulk, law.shear, load(history, at + ELASTIC))
        flow = scaled(volumes, combine(1.0, viscous, -1.0, old_viscous))
        inviscid = hooke(law.bulk, law.shear, combine(1.0, strain, -1.0, plastic))
        overstress_work = total(dot(combine(1.0, stress, state.damage - 1, inviscid), flow))
        mean_stress = combine(0.5, stress, 0.5 * (1 - old_damage), old_effective)
        energies[FLOW] += total(dot(mean_stress, flow)) - overstress_work
        energies[FRACTURE] += total(volumes * (damage - old_damage) * dot(old_effective, elastic)) / 2
        energies[VISCOSITY] += overstress_work
        store(history, at + PLASTIC, plastic)
        store(history, at + VISCOUS, viscous)
        write(history, at + CRACKING, state.cracking)
        write(history, at + CRUSHING, state.crushing)
        write(history, at + DAMAGE, damage)
        packs.yielded[pack] = some(state.cracking + state.crushing > 0)
    return elastic, stress, (1 - damage) * (1 - relaxation * x / (1 + x))
