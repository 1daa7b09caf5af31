"""Elastic bricks and tetrahedra."""

import numpy as np
from scipy import sparse

from mesosolver.fem.cells import rows_of
from mesosolver.fem.group import STORED
from mesosolver.fem.materials import Elasticity
from mesosolver.fem.shapes import solid_shapes
from mesosolver.fem.stiffness import Stiffness, add_product, dofs_of
from mesosolver.fem.vectors import aligned_copy


class ElasticSolids:
    """Elements of one type and one material."""

    def __init__(
        self,
        rows: np.ndarray,
        nodes: np.ndarray,
        coordinates: np.ndarray,
        law: Elasticity,
        reduced: bool = False,
    ):
        self.rows, self.nodes, self.elasticity = rows, nodes, law.matrix
        self.dofs = dofs_of(nodes)
        self.shapes = solid_shapes(coordinates[nodes], reduced)
        self.nodal_volumes = self.shapes.nodal_volumes[self.shapes.of_elements]
        matrices = aligned_copy(self.shapes.stiffness(self.elasticity))
        self.elastic = Stiffness(self.dofs, self.shapes.of_elements, matrices, np.ones(len(rows)))
        self.energies = np.zeros(4)

    def add_forces(self, displacement: np.ndarray, duration: float, commit: bool, forces: np.ndarray) -> None:
        before = forces @ displacement if commit else 0.0
        add_product(self.elastic, displacement, forces)
        if commit:
            self.energies[STORED] = (forces @ displacement - before) / 2

    def stiffness(self) -> Stiffness:
        return self.elastic

    def field(self, variable: str, displacement: np.ndarray) -> np.ndarray | None:
        if variable == "S":
            return self.strains(displacement) @ self.elasticity
        return self.strains(displacement) if variable == "E" else None

    def strains(self, displacement: np.ndarray) -> np.ndarray:
        """The mean over each element."""
        return np.einsum("ed,edc->ec", displacement[self.dofs], self._means[self.shapes.of_elements])

    def swelling(self, size: int) -> sparse.csr_array:
        """The matrix that gives each element's change of volume from a displacement of `size` dofs."""
        terms = self._means[..., :3].sum(axis=2)[self.shapes.of_elements]
        return rows_of(terms, self.dofs, size)

    @property
    def _means(self) -> np.ndarray:
        operators = self.shapes.operators
        return operators.reshape(*operators.shape[:2], 6, -1).mean(axis=3)
