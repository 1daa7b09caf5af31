"""Noise in a channel that is sampled densely in time."""

import numpy as np

DENSE = 60
_TOLERATED = 0.002
_STRAIGHT_UP_TO = 0.4
_SHORT_WINDOW = 6


def level(values: np.ndarray) -> float:
    """Estimate the standard deviation of white noise from third differences, which a smooth curve lacks."""
    if len(values) < DENSE:
        return 0.0
    return float(np.median(np.abs(np.diff(values, 3)))) / (0.6745 * 20**0.5)


def smoothed(values: np.ndarray, half_width: int) -> np.ndarray:
    """Fit a moving parabola (Savitzky and Golay), which keeps the height of a rounded peak."""
    if not (m := half_width):
        return values
    weights = 3 * m * (m + 1) - 1 - 5 * np.arange(-m, m + 1) ** 2
    extended = np.r_[_mirrored(values[: m + 1])[::-1], values, _mirrored(values[: -m - 2 : -1])]
    return np.convolve(extended, weights / weights.sum(), "valid")


def _mirrored(end: np.ndarray) -> np.ndarray:
    """Continue a channel outwards by turning it about its first value.

    The first reading would spread its whole noise over a long window and tilt the elastic line, so there a
    fitted line gives that value. A line through a few readings is hardly surer than the first of them.
    """
    first = np.polyfit(np.arange(len(end)), end, 1)[1] if len(end) > _SHORT_WINDOW else end[0]
    return 2 * first - end[1:]


def shares(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the noise of each channel, over what that channel covers on the rise to the peak."""
    rise = _rise(y)
    return level(x) / (np.ptp(x[rise]) or np.inf), level(y) / (y.max() or np.inf)


def error_on_rise(x: np.ndarray, y: np.ndarray) -> float:
    """Return the standard error of the mean load in a quarter of the rise, over the peak.

    The gauge's noise counts at the slope of the lower half, which is steeper than the rise as a whole.
    """
    rise, (of_gauge, of_load) = _rise(y), shares(x, y)
    lower = y[rise] < 0.5 * y.max()
    if of_gauge and lower.sum() > 2 and np.ptp(y[rise][lower]):
        compliance = np.polyfit(y[rise][lower], x[rise][lower], 1)[0]
        of_gauge = max(of_gauge, level(x) / (compliance * y.max() or np.inf))
    return float(np.hypot(of_gauge, of_load) / np.sqrt(max(1, len(y[rise]) / 6)))


def errors(
    curve: tuple[np.ndarray, np.ndarray], gauge: np.ndarray, levels: tuple[float, float]
) -> np.ndarray:
    """Return the standard error of the load in each interval of `curve`, from the rows recorded in it.

    `gauge` holds their readings, and `levels` the noise of the gauge and of the load.
    """
    x, y = curve
    rows = np.diff(np.searchsorted(np.sort(gauge), x, side="right")).clip(1)
    return np.hypot(levels[0] * np.diff(y) / np.diff(x), levels[1]) / np.sqrt(rows)


def _rise(load: np.ndarray) -> slice:
    top = int(load.argmax())
    return slice(np.flatnonzero(load[:top] < 0.1 * load[top]).max(initial=0), top + 1)


def half_width(share: float, load: np.ndarray, *, spare_peak: bool = True) -> int:
    """Return the samples on either side that bring noise of `share` down, but spare the knee and the peak.

    A parabola over 2m + 1 samples leaves about 9 / (8m) of the variance.
    """
    if share <= _TOLERATED:
        return 0
    rough = smoothed(load, min(max(2, len(load) // 200), 200))
    top = int(rough.argmax())
    low = rough < 0.9 * rough[top]
    sides = [int(side.argmax()) for side in (low[top::-1], low[top:]) if side.any()]
    straight = int((load[_rise(load)] >= _STRAIGHT_UP_TO * rough[top]).argmax())
    width = min(straight, round(9 / 8 * (1.5 * share / _TOLERATED) ** 2), 1000)
    if spare_peak:
        width = min(width, min(sides, default=0) * 2 // 3)
    return width if width >= 2 else 0
