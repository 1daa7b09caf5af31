"""The geometry of the elements: strain operators of solids, and frames of cohesive faces."""

from typing import NamedTuple

import numpy as np

from mesosolver.deck.elements import CORNERS
from mesosolver.fem.cells import shape_functions

_COMPONENTS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))


class Shapes(NamedTuple):
    """Elements that differ only by a translation share one shape, so a voxel mesh has very few."""

    of_elements: np.ndarray  # (elements,) the shape of each
    operators: np.ndarray  # (shapes, dofs, 6 components · points): strain = displacement @ operator
    volumes: np.ndarray  # (shapes, points)
    nodal_volumes: np.ndarray  # (shapes, nodes): the integral of each shape function

    def stiffness(self, elasticity: np.ndarray) -> np.ndarray:
        """(shapes, dofs, dofs) matrices, Σ Bᵀ D B dV."""
        by_point = self.operators.reshape(*self.operators.shape[:2], 6, -1)
        stress = (elasticity @ by_point * self.volumes[:, None, None]).reshape(self.operators.shape)
        return stress @ self.operators.transpose(0, 2, 1)


def _quadrature(nodes: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Shape functions (points, nodes), their derivatives (points, nodes, 3), and the weight of a point."""
    points, weight = (np.full((1, 3), 0.25), 1 / 6) if nodes == 4 else (CORNERS / np.sqrt(3), 1.0)
    return *shape_functions(nodes, points), weight


def solid_shapes(corners: np.ndarray, reduced: bool = False) -> Shapes:
    """From (elements, 4 or 8, 3) coordinates.

    A brick has 2 x 2 x 2 Gauss points that share the element's mean dilatation (B-bar), as Abaqus's C3D8.
    A `reduced` one has a single point with the mean of the whole strain, as C3D8R.
    """
    offsets = corners - corners[:, :1]
    rounded = np.rint(offsets * (1e8 / np.abs(offsets).max())).astype(np.int32).reshape(len(corners), -1)
    _, first, index = np.unique(rounded.view(f"V{rounded[0].nbytes}").ravel(), True, True)

    values, derivatives, weight = _quadrature(corners.shape[1])
    jacobians = offsets[first].transpose(0, 2, 1)[:, None] @ derivatives
    volumes = weight * np.linalg.det(jacobians)
    gradients = (derivatives @ np.linalg.inv(jacobians)).transpose(0, 2, 3, 1)  # shape, node, axis, point
    operators = np.zeros((*gradients.shape, 6))
    for component, (i, j) in enumerate(_COMPONENTS):
        operators[:, :, i, :, component] = gradients[:, :, j]
        operators[:, :, j, :, component] = gradients[:, :, i]
    shares = (volumes / volumes.sum(axis=1, keepdims=True))[:, None, None]
    operators[..., :3] += ((gradients * shares).sum(axis=3, keepdims=True) - gradients)[..., None] / 3
    nodal_volumes = volumes @ values
    if reduced:
        operators, volumes = (operators * shares[..., None]).sum(axis=3), volumes.sum(axis=1, keepdims=True)
    return Shapes(
        index, operators.swapaxes(3, -1).reshape(len(first), 3 * corners.shape[1], -1), volumes, nodal_volumes
    )


def face_frames(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Frames (points, 3, 3) and areas (points,) at the corners of (faces, 3 or 4, 3) mid-surfaces.

    A frame's rows are the normal and Abaqus's default shear directions: the first is the projection of the
    x axis, or of the z axis where x is within 0.1° of the normal.
    """
    normals = np.cross(np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners)
    normals = normals.reshape(-1, 3)
    parallelograms = np.linalg.norm(normals, axis=1)
    normals /= parallelograms[:, None]
    axes = np.eye(3)[np.where(np.abs(normals[:, 0]) > np.cos(np.radians(0.1)), 2, 0)]
    first = axes - (axes * normals).sum(axis=1, keepdims=True) * normals
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    frames = np.stack([normals, first, np.cross(normals, first)], axis=1)
    return frames, parallelograms / (4 if corners.shape[1] == 4 else 6)
