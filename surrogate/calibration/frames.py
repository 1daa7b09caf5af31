"""Outputs as vectors of features that vary almost linearly with the logarithms of the parameters.

The load at a fixed abscissa does not: the peak moves across it. So a softening curve is written as
y(x) = a shape(x / b), with a its peak and b the abscissa at which its elastic line would reach that peak.
A feature that a short curve does not reach is NaN.
"""

from typing import Protocol

import numpy as np

from surrogate import curves
from surrogate.curves import Array, Curve, Output

_NOT_A_CURVE = "a curve was measured, but the run gave a single number"
_GRID_POINTS = 200
_KNOTS = 160
_FIRST_KNOT = 0.1
_ELASTIC_SHARE = 0.4
_LINEAR_BELOW = 0.2
"""Loads are taken by their logarithm down to about this share of the peak, and linearly below."""


class Frame(Protocol):
    x: Array
    """Where curves are compared and predicted; empty for a number."""

    modes: Array
    """The ways in which outputs usually differ, as rows of feature changes, for a unit change of the peak."""

    def encode(self, output: Output, expected: Array | None = None) -> Array:
        """Return the features. `expected` features supply the scale of a curve that ends before its peak."""

    def scales(self, output: Output) -> bool:
        """Tell whether a run went far enough to show its own size."""

    def decode(self, features: Array, x: Array | None = None) -> Array:
        """Return the output along `x`, a row for each row of features."""

    def peaks(self, features: Array) -> Array: ...

    def peak_of(self, output: Output) -> float:
        """Return the peak of a run as `peaks` means it: a curve that only rises is cut off with `x`."""

    def log_stiffness(self, features: Array) -> Array:
        """Return the logarithm of the elastic slope, or zero for outputs that have none."""


def frame_for(reference: Output) -> Frame:
    """Return the frame that suits outputs like `reference`."""
    if isinstance(reference, tuple) and curves.softens(reference):
        return SofteningFrame(reference)
    return FixedFrame(reference)


class SofteningFrame:
    """Features are log a, log b, and the shape at knots evenly spaced in log(x / b)."""

    def __init__(self, reference: Curve) -> None:
        self.x = curves.grid(reference, _GRID_POINTS)
        last = 3 * self.x[-1] / _width(reference)
        self._knots, self._step = np.linspace(np.log(_FIRST_KNOT), np.log(last), _KNOTS, retstep=True)
        shape = smooth_modes(self._knots, 1.0) * 1.2 * self._knots.clip(0, 2)
        strength_and_stiffness = np.pad([[1.0, 1.0], [0.0, 0.5]], ((0, 0), (0, _KNOTS)))
        self.modes = np.vstack([strength_and_stiffness, np.pad(shape, ((0, 0), (2, 0)))])

    def encode(self, output: Output, expected: Array | None = None) -> Array:
        if not isinstance(output, tuple):
            raise ValueError(_NOT_A_CURVE)
        if self.scales(output):
            height, width = curves.peak(output), _width(output)
        elif expected is not None:
            height, width = np.exp(expected[:2])
        else:
            return np.full(2 + _KNOTS, np.nan)
        shape = curves.resample(output, width * np.exp(self._knots)) / height
        return np.r_[np.log([height, width]), np.arcsinh(shape / _LINEAR_BELOW)]

    def scales(self, output: Output) -> bool:
        if not isinstance(output, tuple):
            raise ValueError(_NOT_A_CURVE)
        return curves.peak(output) > 0 and (curves.has_peaked(output) or output[0][-1] >= self.x[-1])

    def decode(self, features: Array, x: Array | None = None) -> Array:
        x = np.maximum(self.x if x is None else x, 1e-300)
        first = features[:, 1:2] + self._knots[0]
        place = (np.log(x) - first) / self._step
        shape = _between_knots(_LINEAR_BELOW * np.sinh(features[:, 2:].clip(-20, 20)), place)
        return np.exp(features[:, :1]) * np.minimum(x * np.exp(-first), 1) * shape

    def peaks(self, features: Array) -> Array:
        return np.exp(features[:, 0])

    def peak_of(self, output: Output) -> float:
        return curves.peak(output)

    def log_stiffness(self, features: Array) -> Array:
        return features[:, 0] - features[:, 1]


class FixedFrame:
    """For a number, or a curve of any other form: features are the output at fixed abscissae."""

    def __init__(self, reference: Output) -> None:
        self.x = curves.grid(reference, _GRID_POINTS) if isinstance(reference, tuple) else np.empty(0)
        loads, size = self._loads(reference), curves.size(reference) or 1.0
        changes_sign = min(loads.max(), -loads.min()) > 0.05 * size
        self._unit = size * (3.0 if changes_sign else _LINEAR_BELOW)
        self.modes = (loads / np.hypot(loads, self._unit))[None]
        if self.x.size:
            local = (np.abs(loads) + 0.2 * size) / np.hypot(loads, self._unit)
            self.modes = np.vstack(
                [self.modes, 0.7 * local * smooth_modes(np.linspace(0, 1, len(loads)), 0.3)]
            )

    def encode(self, output: Output, expected: Array | None = None) -> Array:
        return np.arcsinh(self._loads(output) / self._unit) + (0 if self.scales(output) else np.nan)

    def scales(self, output: Output) -> bool:
        if not isinstance(output, tuple):
            return True
        return bool(output[0][-1] >= self.x[0]) if self.x.size else curves.has_peaked(output)

    def decode(self, features: Array, x: Array | None = None) -> Array:
        loads = self._unit * np.sinh(features.clip(-20, 20))
        if x is None or not self.x.size:
            return loads
        place = (x - self.x[0]) / (self.x[1] - self.x[0])
        return _between_knots(loads, np.broadcast_to(place, (len(loads), len(x))))

    def peaks(self, features: Array) -> Array:
        return self.decode(features).max(axis=1)

    def peak_of(self, output: Output) -> float:
        return float(np.fmax.reduce(self._loads(output)))

    def log_stiffness(self, features: Array) -> Array:
        return np.zeros(len(features))

    def _loads(self, output: Output) -> Array:
        if not self.x.size:
            return np.array([curves.peak(output)])
        if not isinstance(output, tuple):
            raise ValueError(_NOT_A_CURVE)
        return curves.resample(output, self.x)


def matern(distance: Array) -> Array:
    """Return the Matérn 5/2 correlation at distances given in correlation lengths."""
    scaled = np.sqrt(5) * distance
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)


def smooth_modes(places: Array, length: float) -> Array:
    """Return rows M such that M'M is the correlation of a smooth random function at `places`."""
    variances, shapes = np.linalg.eigh(matern(np.abs(places[:, None] - places) / length))
    kept = variances > 1e-5 * variances[-1]
    return (shapes[:, kept] * np.sqrt(variances[kept])).T


def _width(curve: Curve) -> float:
    width = curves.crossing(curve, _ELASTIC_SHARE) / _ELASTIC_SHARE
    return width if width > 0 else float(np.abs(curve[0][:2]).max())


def _between_knots(rows: Array, place: Array) -> Array:
    place = place.clip(0, rows.shape[1] - 1)
    left = np.minimum(place.astype(int), rows.shape[1] - 2)
    flat = left + np.arange(0, rows.size, rows.shape[1])[:, None]  # Thrice as fast as take_along_axis.
    before, after = rows.take(flat), rows.take(flat + 1)
    return before + (place - left) * (after - before)
