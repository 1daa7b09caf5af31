"""The elements of a model together, with the state that the last converged increment left."""

from collections.abc import Iterator
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
from scipy import sparse

from mesosolver.deck.model import Model
from mesosolver.fem import materials
from mesosolver.fem.bars import Bars
from mesosolver.fem.concrete import ConcreteSolids
from mesosolver.fem.constraints import substitution
from mesosolver.fem.contact import PENALTY, Contact
from mesosolver.fem.drag import Drag, has_drag
from mesosolver.fem.group import STORED, Group, Part
from mesosolver.fem.hourglass import Hourglasses
from mesosolver.fem.interfaces import Interfaces
from mesosolver.fem.kinematics import kinematics_of
from mesosolver.fem.solids import ElasticSolids
from mesosolver.fem.stiffness import diagonal
from mesosolver.fem.team import Team
from mesosolver.fem.tools import pairs

FEWEST = 2000  # elements for which a thread is worth waking
TURN = 128  # elements. Threads take turns, so that each has a share of the crack


class Structure:
    """Vectors hold three values a node. This is the `State` that the recorder reads."""

    def __init__(self, model: Model, cpus: int = 1):
        self.team = Team(max(1, min(cpus, len(model.mesh.element_labels) // FEWEST)))
        self.kinematics = kinematics_of(model)
        self.mesh = self.kinematics.mesh
        turns = np.arange(len(model.mesh.element_labels)) // TURN % self.team.size
        self._shares = [
            list(_groups(model, self.mesh.coordinates, turns == k)) for k in range(self.team.size)
        ]
        self.groups = [group for share in self._shares for group in share]
        self.size = self.mesh.coordinates.size
        self.in_elements = np.zeros(self.size, dtype=bool)  # the other dofs are those of reference nodes
        for group in self.groups:
            self.in_elements[group.dofs] = True
        self.substitution = substitution(self.kinematics.equations, self.size)
        self.condensation = self.substitution.T.tocsr()
        self.displacement, self.loads, self.reactions = np.zeros((3, self.size))
        self.work = self.largest_force = self.kinetic = self.damped = 0.0
        self.contacts = [Contact(pair) for pair in pairs(model)]
        if self.contacts:
            solids = (group.stiffness() for group in self.groups if not isinstance(group, Interfaces))
            own = diagonal(solids, self.size).reshape(-1, 3).mean(axis=1)
            for contact in self.contacts:
                contact.springs = PENALTY * np.maximum(own[contact.pair.nodes], 1e-3 * own.mean())
        self.drag = None
        if any(map(has_drag, model.steps)):
            self.drag = Drag(self.masses(model).sum(axis=1), self._volumes(model).sum(axis=1))
        self._others: list[Part] = [*self.contacts, *filter(None, [self.drag])]
        self.parts: list[Part] = [*self.groups, *self._others]

    def free(self, held: np.ndarray) -> np.ndarray:
        """The independent dofs that move some element or tool, and are not `held`."""
        resisted = self.in_elements.copy()
        for contact in self.contacts:
            resisted[contact.dofs] = True
        moving = abs(self.condensation) @ resisted
        moving[held] = 0
        return np.flatnonzero(moving)

    def element_forces(self, displacement: np.ndarray, duration: float, commit: bool = False) -> np.ndarray:
        """At the end of an increment that takes `duration`. Only `commit` changes the materials' history."""

        def of(share: list[Group]) -> np.ndarray:
            forces = np.zeros(self.size)
            for group in share:
                group.add_forces(displacement, duration, commit, forces)
            return forces

        return reduce(iadd, self.team.map(of, self._shares))

    def internal_forces(self, displacement: np.ndarray, duration: float, commit: bool = False) -> np.ndarray:
        """Those of the elements, with those of contact and drag."""
        forces = self.element_forces(displacement, duration, commit)
        for part in self._others:
            part.add_forces(displacement, duration, commit, forces)
        return forces

    def commit(self, displacement: np.ndarray, loads: np.ndarray, held: np.ndarray, duration: float) -> None:
        forces = self.internal_forces(displacement, duration, commit=True)
        reactions = np.zeros(self.size)
        reactions[held] = (self.condensation @ (forces - loads))[held]
        before, after, change = (
            self.loads + self.reactions,
            loads + reactions,
            displacement - self.displacement,
        )
        self.work += (before + after) @ change / 2
        if self.drag:
            self.drag.adapt((after - before) @ change / 2, self.energies()["ALLIE"])
            self.kinetic = self.drag.kinetic
        self.largest_force = max(self.largest_force, (np.abs(loads) + np.abs(reactions)).sum() / 2)
        self.displacement, self.loads, self.reactions = displacement, loads, reactions

    def masses(self, model: Model) -> sparse.coo_array:
        """The mass that each element (column) gives each node (row)."""
        densities = np.zeros(len(self.mesh.element_labels))
        for section in model.sections:
            densities[section.elements] = section.material.density
        masses = self._volumes(model) * densities
        for point in model.point_masses:
            values = np.full(len(point.nodes), point.mass)
            masses += sparse.coo_array((values, (point.nodes, point.elements)), masses.shape)
        return masses.tocoo()

    def _volumes(self, model: Model) -> sparse.coo_array:
        parts = [
            np.broadcast_arrays(group.nodal_volumes, group.nodes, group.rows[:, None])
            for group in self.groups
        ]
        volumes, nodes, elements = (
            np.concatenate([a.ravel() for a in arrays]) for arrays in zip(*parts, strict=True)
        )
        shape = self.size // 3, len(model.mesh.element_labels)
        return sparse.coo_array((volumes, (nodes, elements)), shape)

    def nodal(self, variable: str, nodes: np.ndarray) -> np.ndarray | None:
        if variable == "UR":
            return self.kinematics.of_twins(self.displacement, nodes) / self.kinematics.lever
        if variable == "RM":
            return self.kinematics.of_twins(self.reactions, nodes) * self.kinematics.lever
        values = {"U": self.displacement, "RF": self.reactions}.get(variable)
        return None if values is None else values.reshape(-1, 3)[nodes]

    def elemental(self, variable: str, elements: np.ndarray) -> np.ndarray | None:
        whole = None
        for group in self.groups:
            if (values := group.field(variable, self.displacement)) is not None:
                if whole is None:
                    whole = np.full((len(self.mesh.element_labels), *values.shape[1:]), np.nan)
                whole[group.rows] = values
        return None if whole is None else whole[elements]

    def energies(self) -> dict[str, float]:
        """Dissipation is summed over the material points, and work over the supports and loads."""
        stored, plastic, damage, viscous = np.sum([group.energies for group in self.groups], axis=0).tolist()
        stored += sum(contact.stored for contact in self.contacts)
        internal = stored + plastic + damage + viscous
        lost = {
            "ALLKE": self.kinetic,
            "ALLVD": self.damped,
            "ALLFD": sum(contact.friction_work for contact in self.contacts),
            "ALLSD": self.drag.dissipated if self.drag else 0.0,
        }
        artificial = float(
            sum(group.energies[STORED] for group in self.groups if isinstance(group, Hourglasses))
        )
        return {
            "ALLSE": stored - artificial,
            "ALLAE": artificial,
            "ALLPD": plastic,
            "ALLDMD": damage,
            "ALLCD": viscous,
            "ALLIE": internal,
            "ALLWK": self.work,
            "ETOTAL": internal + sum(lost.values()) - self.work,
            **lost,
        }


def _groups(model: Model, coordinates: np.ndarray, wanted: np.ndarray) -> Iterator[Group]:
    inviscid: dict[str, Any] = {"viscosity": 0.0} if model.explicit else {}
    for section in model.sections:
        for kind in dict.fromkeys(block.type for block in model.mesh.blocks):
            blocks = [block for block in model.mesh.blocks if block.type == kind]
            rows = np.concatenate([np.arange(block.rows.start, block.rows.stop) for block in blocks])
            chosen = np.isin(rows, section.elements) & wanted[rows]
            if not chosen.any():
                continue
            elements = rows[chosen], np.vstack([block.nodes for block in blocks])[chosen], coordinates
            reduced = kind == "C3D8R"
            if reduced:
                yield Hourglasses(*elements, section)
            match materials.steel(section) if kind == "T3D2" else materials.law(section):
                case materials.Steel() as steel:
                    yield Bars(*elements, steel)
                case materials.Traction() as law:
                    yield Interfaces(*elements, law._replace(**inviscid), section.thickness)
                case materials.Concrete(plasticity, hardening):
                    yield ConcreteSolids(*elements, plasticity._replace(**inviscid), hardening, reduced)
                case materials.Elasticity() as elasticity:
                    yield ElasticSolids(*elements, elasticity, reduced)
