"""The few numbers by which a simulated output is compared with a measured one."""

import numpy as np

from surrogate import curves
from surrogate.calibration.frames import Frame, smooth_modes
from surrogate.curves import Array, Output

_BINS = 24
_SAMPLES = 8
_FIRST_SHARE = 0.2
"""Of the peak. Below it a record shows the seating of the rig more than the specimen."""
_LINEAR_BELOW = 0.2
_LEAST_NOISE = 0.003
_OFFSET = 0.01
"""The doubt in the origin of a record's abscissa, over the abscissa of half the peak load."""


class Summary:
    """The mean load in bins that are even in log x, and last the peak, all on a nearly logarithmic scale.

    Such bins give the elastic line, the peak and the tail about a third each, and a layout or a parameter
    changes them almost linearly. A measured curve fills the bins, and a measured figure the peak.
    """

    def __init__(self, frame: Frame, typical: Output) -> None:
        self._frame, self._typical, self._unit = frame, typical, _LINEAR_BELOW * curves.size(typical)
        self._x = self._places = np.empty(0)
        if isinstance(typical, tuple):
            start = np.fmax(curves.crossing(typical, _FIRST_SHARE), frame.x[-1] / 1000)
            self._x = np.geomspace(start, frame.x[-1], _BINS * _SAMPLES)
            self._places = self._binned(np.log(self._x)[None])[0]

    def __call__(self, features: Array) -> Array:
        bins = self._binned(self._frame.decode(features, self._x)) if self._x.size else features[:, :0]
        return np.arcsinh(np.c_[bins, self._frame.peaks(features)] / self._unit)

    def measured(self, output: Output) -> Array:
        """Return the summary of a measurement, with NaN for all that it does not show."""
        if isinstance(output, tuple):
            loads = np.r_[self._binned(curves.resample(output, self._x)[None])[0], np.nan]
        else:
            loads = np.r_[np.full(len(self._places), np.nan), output]
        return np.arcsinh(loads / self._unit)

    def effects(self, features: Array, modes: Array) -> Array:
        """Return the change of the summary along each of `modes`, to first order."""
        step = 0.02 / np.maximum(np.abs(modes).max(axis=1, keepdims=True), 1e-12)
        return (self(features + step * modes) - self(features - step * modes)) / (2 * step)

    def smooth(self, length: float) -> Array:
        """Return the modes of a smooth error of unit size, correlated over `length` in log x."""
        if not isinstance(self._typical, tuple):
            return np.ones((1, 1))
        x, y = self._typical
        return smooth_modes(np.r_[self._places, np.log(max(x[np.argmax(y)], self._x[0]))], length)

    def noise(self, output: Output, errors: Array | None = None) -> Array:
        """Return the modes of a record's own errors: its noise, and the origin of its abscissa.

        The noise is the greater of what the curve's roughness shows and what its `errors` give.
        """
        if not isinstance(output, tuple):
            return _LEAST_NOISE * np.eye(len(self._places) + 1)
        x, y = output
        loads = np.nan_to_num(curves.resample(output, self._x))
        roughness = np.median(np.abs(np.diff(y, 3))) / (0.6745 * 20**0.5) if len(y) > 3 else 0.0
        edges = np.r_[self._x[::_SAMPLES], self._x[-1]]
        white = roughness / np.sqrt(np.diff(np.searchsorted(x, edges)).clip(1, _SAMPLES))
        if errors is not None and len(errors) == len(x) - 1:
            variances = np.diff(np.interp(edges, x, np.r_[0, np.cumsum((errors * np.diff(x)) ** 2)]))
            white = np.maximum(white, np.sqrt(variances) / np.diff(edges))
        white = np.hypot(white, _LEAST_NOISE * curves.size(output))
        shift = _OFFSET * np.nan_to_num(curves.crossing(output, 0.5))
        shifted = self._binned(shift * np.gradient(loads, self._x)[None])
        modes = np.vstack([np.diag(white), shifted]) / np.hypot(self._binned(loads[None]), self._unit)
        return np.pad(modes, ((0, 0), (0, 1)))

    @staticmethod
    def _binned(rows: Array) -> Array:
        return rows.reshape(len(rows), _BINS, _SAMPLES).mean(axis=2)
