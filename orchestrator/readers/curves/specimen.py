"""What was measured on one specimen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np


def _no_points() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Specimen:
    """One measured specimen: a curve in N, mm and MPa or, where `abscissa` is None, its `peak` alone.

    `x` and `y` are the cleaned curve, with `x` strictly rising; `raw_x` and `raw_y` are the record as read,
    made positive. `dimensions` are those in which this specimen differs from its test. `errors` are the
    standard errors that the record's noise leaves in the load, between each two points.
    """

    name: str
    abscissa: str | None
    ordinate: str
    peak: float
    x: np.ndarray = field(default_factory=_no_points)
    y: np.ndarray = field(default_factory=_no_points)
    raw_x: np.ndarray = field(default_factory=_no_points)
    raw_y: np.ndarray = field(default_factory=_no_points)
    dimensions: Mapping[str, Any] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    errors: np.ndarray = field(default_factory=_no_points)

    def __repr__(self) -> str:
        curve = f"{self.ordinate} against {self.abscissa} in {len(self.x)} points, " if self.abscissa else ""
        return f"<Specimen {self.name}: {curve}peak {self.peak:.5g}>"

    @property
    def output(self) -> tuple[np.ndarray, np.ndarray] | float:
        """The cleaned curve as (x, y), or the peak where no curve was measured."""
        return self.peak if self.abscissa is None else (self.x, self.y)
