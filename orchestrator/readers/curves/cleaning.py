"""From a machine's record to the curve of a monotonic test: from the origin, with the abscissa rising."""

from dataclasses import dataclass, replace

import numpy as np

from orchestrator.readers.curves import noise
from orchestrator.readers.curves.seating import seated
from orchestrator.readers.curves.trace import Trace

MOST_POINTS = 2000
_NO_RISE = "the load does not rise to a peak as the gauge advances; check the columns"

Points = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Cleaned:
    """`errors` are those of the load between each two points of `curve`, from the noise before smoothing."""

    raw: Points
    curve: Points
    errors: np.ndarray
    remarks: tuple[str, ...]


def clean(recorded: Trace, unit: str = "", *, thorough: bool = True) -> Cleaned:
    """Raise `ValueError` if this is no test. Without `thorough`, only make it positive and single-valued."""
    if not (np.ptp(recorded.x) and np.ptp(recorded.y)):
        raise ValueError(_NO_RISE)
    trace, raw = _oriented(recorded.mended() if thorough else recorded, recorded)
    error, levels = noise.error_on_rise(trace.x, trace.y), (noise.level(trace.x), noise.level(trace.y))
    if thorough:
        trace = _after_preloading(smoothed(_tared(trace)))
    trace = _until_spent(_advancing(trace))
    x, y, remarks = trace.x, trace.y, list(trace.remarks)
    if len(x) < 3 or y.argmax() == 0:
        raise ValueError(_NO_RISE)
    if thorough:
        x, y = seated(x, y, error, unit, remarks)
    if len(x) > MOST_POINTS:
        remarks.append(f"Its {len(x):,} points are thinned to {MOST_POINTS:,} or fewer.")
    if y[-1] > 0.98 * y.max():
        remarks.append(
            "The curve ends at its highest load, with no softening; that may not be a failure load."
        )
    curve = thinned(x, y, MOST_POINTS)
    return Cleaned(raw, curve, noise.errors(curve, x, levels), tuple(remarks))


def sign_of(load: np.ndarray) -> int:
    """Machines record compression as negative."""
    return -1 if -load.min() > load.max() else 1


def thinned(x: np.ndarray, y: np.ndarray, most: int) -> Points:
    """Keep points at even steps along the curve, and the peak."""
    if len(x) <= most:
        return x, y
    steps = np.hypot(np.diff(x) / (np.ptp(x) or 1), np.diff(y) / (np.ptp(y) or 1))
    along = np.r_[0, np.cumsum(steps)]
    even = np.searchsorted(along, np.linspace(0, along[-1], most - 2))
    kept = np.unique(np.r_[even, y.argmax(), len(x) - 1])
    return x[kept], y[kept]


def _oriented(trace: Trace, recorded: Trace) -> tuple[Trace, Points]:
    """Make both channels rise. The record is turned as `trace` is, since a spike in it would mislead."""
    up = sign_of(trace.y)
    x, y, order = trace.x, up * trace.y, slice(None)
    top = int(y.argmax())
    falls_to_origin = abs(x[-1]) < 0.5 * abs(x[0]) and abs(x[-1] - x[0]) > 0.8 * np.ptp(x)
    ends_with_rise = abs(x[top] - x[-1]) < abs(x[top] - x[0]) or y[0] > y[-1] + 0.2 * y[top]
    if falls_to_origin and ends_with_rise and y[-1] < 0.5 * y[top]:
        x, y, top, order = x[::-1], y[::-1], len(y) - 1 - top, slice(None, None, -1)
        trace = trace.saying("The rows run from the last point to the first, and are reversed.")
    low = np.flatnonzero(y[:top] < 0.5 * y[top])
    onward = -1 if x[top] < x[low[-1] if low.size else 0] else 1
    raw = onward * recorded.x[order], up * recorded.y[order]
    return replace(trace, x=onward * x, y=y, lines=trace.lines[order]), raw


def _tared(trace: Trace) -> Trace:
    """A steady reading before the test is a zero error if it is negative, or returns after failure."""
    x, y = trace.x, trace.y
    tolerance = max(0.002 * y.max(), 4 * noise.level(y))
    head, tail = y[:10], y[-10:]
    zero = float(head.mean())
    if len(y) < 100 or np.ptp(head) > tolerance or not 0.005 < abs(zero) / y.max() < 0.3:
        return trace
    returns = np.ptp(tail) <= tolerance and abs(tail.mean() - zero) < tolerance / 2 and x[-1] > x[y.argmax()]
    if abs(zero) < tolerance / 2 or not (zero < 0 or returns):
        return trace
    remark = f"The load's zero is off by {abs(zero) / y.max():.1%} of the peak, which is corrected."
    return trace.saying(remark, y=y - zero)


def smoothed[T: Trace](trace: T, *, elastic: bool = False) -> T:
    """An `elastic` record has no peak to spare, and stays on its line if both channels are smoothed alike."""
    load = sign_of(trace.y) * trace.y
    widths = [noise.half_width(share, load, spare_peak=not elastic) for share in noise.shares(trace.x, load)]
    if elastic:
        widths = [max(widths)] * 2
    if not any(widths):
        return trace
    remark = f"Noise is smoothed by a moving parabola over up to {2 * max(widths) + 1} samples."
    return trace.saying(remark, x=noise.smoothed(trace.x, widths[0]), y=noise.smoothed(trace.y, widths[1]))


def _after_preloading(trace: Trace) -> Trace:
    """Start at the foot of the first ascent that passes 60 % of the peak."""
    peak = trace.y.max()
    ascent = trace.y[: int((trace.y >= 0.6 * peak).argmax()) + 1]
    fallen = np.flatnonzero(np.maximum.accumulate(ascent) - ascent > 0.1 * peak)
    since = fallen[0] if fallen.size else 0
    start = since + np.flatnonzero(ascent[since:] <= max(ascent[since:].min(), 0) + 0.005 * peak)[-1]
    if fallen.size:
        return trace.without(slice(start), "Preloading cycles")
    return trace.without(slice(start), "Rows before the load rises") if start > 2 else trace


def _advancing(trace: Trace) -> Trace:
    """Keep the points at which the gauge reads more than ever before, and always the peak."""
    x, y = trace.x, trace.y
    top = int(y.argmax())
    kept = np.ones(len(x), dtype=bool)
    for part in (slice(None, top), slice(top, None)):
        kept[part][1:] = x[part][1:] > np.maximum.accumulate(x[part])[:-1]
    kept[:top] &= x[:top] < x[top]
    (rows,) = np.nonzero(kept)
    loops, furthest = 0, np.maximum.accumulate(x[top:])
    for gap in np.flatnonzero(np.diff(rows) > 2):
        left, back = rows[gap], rows[gap + 1]
        if y[back] - y[left:back].min() > max(0.3 * y[back], 0.03 * y[top]):
            loops += 1
            if back > top:  # Reloading passes below the point that it left, and joins the curve further on.
                reach = max(back, top + np.searchsorted(furthest, x[left] + np.ptp(x[left:back])))
                kept[back : back + int(y[back : reach + 1].argmax())] = False
    end = int(rows[-1]) + 1
    what = f"Unloading loops ({loops}) and other rows" if loops else "Rows"
    trace = trace.without(slice(end, None), "The last rows, where the gauge stops or runs backwards,")
    return trace.without(~kept[:end], f"{what} at which the gauge does not advance")


def _until_spent(trace: Trace) -> Trace:
    top = int(trace.y.argmax())
    if (spent := np.flatnonzero(trace.y[top:] <= 0)).size:
        trace = trace.without(slice(top + spent[0] + 1, None), "Rows after the load has fallen to zero")
    return replace(trace, y=np.maximum(trace.y, 0))
