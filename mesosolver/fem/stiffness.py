"""Element stiffness matrices, which are never assembled into a global one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mesosolver.fem.compiled import inner, kernel
from mesosolver.fem.vectors import DOUBLES, read, repeat, write

BRICK = 3 * DOUBLES  # dofs


class Stiffness(NamedTuple):
    """Element e acts on `dofs[e]` with the symmetric matrix `scales[e] * matrices[shapes[e]]`."""

    dofs: np.ndarray
    shapes: np.ndarray
    matrices: np.ndarray
    scales: np.ndarray


def dofs_of(nodes: np.ndarray) -> np.ndarray:
    """The three displacements of each node in each row. Unsigned, so that kernels index without a test."""
    return (3 * nodes[:, :, None] + np.arange(3)).reshape(len(nodes), -1).astype(np.uint32)


@inner
def multiply(
    row: np.ndarray, matrices: np.ndarray, at: int, height: int, width: int, product: np.ndarray
) -> None:
    """product = row @ matrices[at]. It is several times as fast if the compiler knows the two sizes."""
    if width % BRICK:
        for j in range(width):
            value = 0.0
            for i in range(height):
                value += row[i] * matrices[at, i, j]
            product[j] = value
        return
    for j in range(0, width, BRICK):
        a = b = c = repeat(0.0)
        for i in range(height):
            x, place = repeat(row[i]), (at * height + i) * width + j
            a, b = a + x * read(matrices, place), b + x * read(matrices, place + DOUBLES)
            c = c + x * read(matrices, place + 2 * DOUBLES)
        for k, part in enumerate((a, b, c)):
            write(product, j + k * DOUBLES, part)


@kernel
def add_product(stiffness: Stiffness, displacement: np.ndarray, forces: np.ndarray) -> None:
    """forces += K · displacement"""
    size = stiffness.dofs.shape[1]
    local, product = np.empty(size), np.empty(size)
    if size == BRICK:
        _add_product(stiffness, BRICK, displacement, forces, local, product)
    else:
        _add_product(stiffness, size, displacement, forces, local, product)


@inner
def _add_product(
    stiffness: Stiffness,
    size: int,
    displacement: np.ndarray,
    forces: np.ndarray,
    local: np.ndarray,
    product: np.ndarray,
) -> None:
    dofs, shapes, matrices, scales = stiffness
    for element in range(len(dofs)):
        scale = scales[element]
        for i in range(size):
            local[i] = scale * displacement[dofs[element, i]]
        multiply(local, matrices, shapes[element], size, size, product)
        for i in range(size):
            forces[dofs[element, i]] += product[i]


def product(stiffnesses: Iterable[Stiffness], displacement: np.ndarray) -> np.ndarray:
    forces = np.zeros(len(displacement))
    for stiffness in stiffnesses:
        add_product(stiffness, displacement, forces)
    return forces


def diagonal(stiffnesses: Iterable[Stiffness], size: int) -> np.ndarray:
    total = np.zeros(size)
    for dofs, shapes, matrices, scales in stiffnesses:
        np.add.at(total, dofs, scales[:, None] * matrices.diagonal(axis1=1, axis2=2)[shapes])
    return total
