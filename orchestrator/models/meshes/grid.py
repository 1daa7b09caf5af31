"""The grid of bricks that fills a mould."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Grid:
    """The planes between bricks along x, y and z, and the width of a crack band."""

    planes: tuple[np.ndarray, np.ndarray, np.ndarray]
    element_size: float

    @classmethod
    def filling(cls, box: Sequence[float], size: float) -> Self:
        """Divide a box at the origin into equal bricks."""
        x, y, z = (divide((0, edge), size) for edge in box)
        return cls((x, y, z), round(math.cbrt(x[1] * y[1] * z[1]), 6))

    @classmethod
    def upright_cylinder(cls, diameter: float, height: float, size: float) -> Self:
        """Make the bricks so wide that those whose centres are in the circle have exactly its area."""
        count = max(1, round(diameter / size))
        steps = 2 * np.arange(count) + 1 - count
        columns = np.count_nonzero(np.add.outer(steps * steps, steps * steps) <= count * count)
        width = diameter * math.sqrt(math.pi / 4 / columns)
        x, y = diameter / 2 + width * (np.arange(count + 1) - count / 2), divide((0, height), size)
        return cls((x, y, x), round(math.cbrt(width * width * y[1]), 6))

    @property
    def centres(self) -> list[np.ndarray]:
        return [(planes[1:] + planes[:-1]) / 2 for planes in self.planes]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(planes) - 1 for planes in self.planes)

    def with_middle_layer(self) -> Self:
        """Return a grid of this box that has the centres of bricks at mid-thickness."""
        x, y, z = self.planes
        return replace(self, planes=(x, y, np.r_[z[0], self.centres[2], z[-1]])) if len(z) % 2 else self

    def volumes(self) -> np.ndarray:
        x, y, z = np.ix_(*map(np.diff, self.planes))
        return x * y * z


def divide(stations: Sequence[float], size: float) -> np.ndarray:
    """Return planes about `size` apart, with one at each of the rising `stations`."""
    pieces = [
        np.linspace(start, end, max(1, round((end - start) / size)) + 1)[1:]
        for start, end in pairwise(stations)
    ]
    return np.concatenate([stations[:1], *pieces])


def centred(extent: float, width: float) -> np.ndarray:
    """Return the planes on one side of a layer of bricks, all of this `width`, in the middle of `extent`.

    The outermost layer takes up the rest, and is 0.6 to 1.6 widths wide.
    """
    planes = width * (0.5 + np.arange(max(1, math.floor(extent / width / 2 - 0.1)) + 1))
    planes[-1] = max(extent / 2, width)
    return planes


def with_planes(planes: np.ndarray, positions: Sequence[float], clearance: float) -> np.ndarray:
    """Put a plane at each of the `positions`, in place of any inner one that is nearer than `clearance`."""
    keep = (np.abs(np.subtract.outer(planes, positions)) >= clearance).all(axis=1)
    keep[[0, -1]] = True
    return np.union1d(planes[keep], positions)
