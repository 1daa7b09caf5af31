"""All constraints of a model, as linear equations between degrees of freedom.

Vectors hold three values a node. So each reference node has a twin, after the mesh's own nodes, whose values
are its rotations times one length, the `lever`. That makes them displacements, and its moments forces.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from mesosolver.deck.model import Coupling, Equations, Model
from mesosolver.fem.attachments import Attachment, embedded, tied
from mesosolver.fem.constraints import substitution


class Kinematics:
    """`mesh` has the twins, and its attached nodes lie exactly where their weights put them."""

    def __init__(self, model: Model):
        self._model, points = model, model.mesh.coordinates
        references = np.unique([coupling.reference for coupling in model.couplings]).astype(int)
        self._twins = np.full(len(points), -1)
        self._twins[references] = len(points) + np.arange(len(references))
        arms = (
            np.abs(points[each.nodes] - points[each.reference]).max(initial=0) for each in model.couplings
        )
        self.lever = float(max(arms, default=0)) or 1.0
        self.mesh = replace(model.mesh, coordinates=np.vstack([points, points[references]]))
        coupled = (equations for coupling in model.couplings for equations in self._coupled(coupling))
        self.equations = _joined(self._stated(), *coupled)
        if model.ties or model.embeddings:
            self._attach_all()

    def entries(self, nodes: np.ndarray, dof: int) -> np.ndarray:
        """Where vectors hold a dof of these nodes. Only a reference node has rotations."""
        holders = nodes if dof < 3 else self._twins[nodes]
        return 3 * holders[holders >= 0] + dof % 3

    def scale(self, dof: int) -> float:
        """What a displacement or rotation is multiplied by in a vector, and a load is divided by."""
        return 1.0 if dof < 3 else self.lever

    def of_twins(self, vector: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        twins = self._twins[nodes]
        return np.where(twins[:, None] >= 0, vector.reshape(-1, 3)[twins], 0.0)

    def loose(self) -> np.ndarray:
        """By node and axis, whether the first step leaves a displacement to the analysis."""
        free = np.ones(self.mesh.coordinates.size)
        for boundary in (*self._model.boundaries, *self._model.steps[0].boundaries):
            free[self.entries(boundary.nodes, boundary.dof)] = 0
        return (abs(substitution(self.equations, len(free))) @ free > 0).reshape(-1, 3)

    def _stated(self) -> Equations:
        stated = self._model.equations
        turns = stated.dofs > 2
        nodes = np.where(turns, self._twins[stated.nodes], stated.nodes)
        if (nodes < 0).any():
            keyword = next(keyword for keyword in self._model.keywords if keyword.name == "EQUATION")
            raise keyword.error("an equation names a rotation, and these elements have none")
        return Equations(
            stated.starts, nodes, stated.dofs % 3, stated.coefficients / np.where(turns, self.lever, 1)
        )

    def _coupled(self, coupling: Coupling) -> Iterator[Equations]:
        """u = U + θ × r, and a follower that has rotations takes θ."""
        points, reference = self.mesh.coordinates, np.array([coupling.reference])
        arms = (points[coupling.nodes] - points[reference]) / self.lever
        arms[np.abs(arms) < 1e-9] = 0
        for dof in coupling.dofs:
            followers = self.entries(coupling.nodes, dof)
            leaders, weights = [self.entries(reference, dof)], [np.ones(len(followers))]
            if dof < 3:
                second, third = (dof + 1) % 3, (dof + 2) % 3
                leaders += [self.entries(reference, 3 + second), self.entries(reference, 3 + third)]
                weights += [arms[:, third], -arms[:, second]]
            terms = sparse.coo_array(np.column_stack(weights))
            yield _giving(followers, terms.row, np.concatenate(leaders)[terms.col], terms.data)

    def _attach_all(self) -> None:
        size = self.mesh.coordinates.size
        prescribed, still = self._prescribed()
        moving = (abs(substitution(self.equations, size)) @ ~still.ravel() > 0).reshape(-1, 3)
        eliminated = np.zeros_like(moving)
        firsts = self.equations.starts[:-1]
        eliminated[self.equations.nodes[firsts], self.equations.dofs[firsts]] = True
        rigid, taken = eliminated.all(axis=1), np.zeros(len(moving), dtype=bool)
        rigid[np.flatnonzero(self._twins >= 0)] = True

        def attach(attachment: Attachment) -> None:
            """A node may be held as well only where it stays still anyway, as on a plane of symmetry."""
            nodes, weights, local, keyword = attachment
            redundant = still[nodes] & (abs(local) @ moving == 0)
            for bad, cause in (
                (eliminated[nodes] | taken[nodes, None], "is determined by another constraint too"),
                (prescribed[nodes] & ~redundant, "has a boundary condition that this constraint contradicts"),
            ):
                if bad.any():
                    node, dof = np.argwhere(bad)[0]
                    label = self.mesh.node_labels[nodes[node]]
                    raise keyword.error(f"degree of freedom {dof + 1} of node {label} {cause}")
            taken[nodes] = True
            self.mesh.coordinates[nodes] = weights @ self.mesh.coordinates
            for dof in range(3):
                chosen = np.flatnonzero(~redundant[:, dof])
                terms = weights[chosen].tocoo()
                new = _giving(3 * nodes[chosen] + dof, terms.row, 3 * terms.col + dof, terms.data)
                self.equations = _joined(self.equations, new)

        for tie in self._model.ties:
            attach(tied(tie, self.mesh, rigid, taken))
        for embedding in self._model.embeddings:
            attach(embedded(embedding, self.mesh))

    def _prescribed(self) -> tuple[np.ndarray, np.ndarray]:
        """Which dofs are prescribed in some step, and which are held at zero throughout."""
        model = self._model
        ever, at_first, moved = np.zeros((3, self.mesh.coordinates.size), dtype=bool)
        for number, boundaries in enumerate([model.boundaries, *(step.boundaries for step in model.steps)]):
            for boundary in boundaries:
                entries = self.entries(boundary.nodes, boundary.dof)
                ever[entries] = True
                at_first[entries] |= number <= 1
                moved[entries] |= boundary.value != 0
        return ever.reshape(-1, 3), (at_first & ~moved).reshape(-1, 3)


@lru_cache(maxsize=1)
def kinematics_of(model: Model) -> Kinematics:
    """Kept, since the check of a deck and its solution both need it."""
    return Kinematics(model)


def _giving(entries: np.ndarray, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> Equations:
    """vector[entries[r]] = Σ weights[t] · vector[columns[t]], over the terms t whose row is r."""
    owners = np.concatenate([np.arange(len(entries)), rows])
    order = np.argsort(owners, kind="stable")
    nodes, dofs = np.divmod(np.concatenate([entries, columns])[order], 3)
    starts = np.searchsorted(owners[order], np.arange(len(entries) + 1))
    return Equations(starts, nodes, dofs, np.concatenate([np.ones(len(entries)), -weights])[order])


def _joined(*parts: Equations) -> Equations:
    sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    terms = zip(*((part.nodes, part.dofs, part.coefficients) for part in parts), strict=True)
    return Equations(sizes.cumsum(), *map(np.concatenate, terms))
