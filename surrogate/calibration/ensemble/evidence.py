"""What one test's specimens say, and why they may differ from the mean at the true parameters."""

import numpy as np

from surrogate.calibration.ensemble.runs import Mean, Runs
from surrogate.calibration.problem import Settings
from surrogate.curves import Array

_CORRELATION_LENGTH = 0.7
_SMOOTH_LAYOUTS = 8
"""The weight of a smooth correlation against the layouts' own, which a few dozen give too roughly."""
_ROUGHNESS = 0.5
"""Of each bin's scatter, added as white. A layout's wiggles move with the parameters, and tell nothing."""
_ASSUMED_LAYOUTS = 1
_ASSUMED_SPECIMENS = 2
_LEAST_SCATTER = 0.25


class Scatter:
    """How one specimen differs from the mean near a point, by its layout and in itself.

    `layout` and `own` are covariances of the summary, and `modes` are changes of the features for both.
    """

    def __init__(self, runs: Runs, mean: Mean, point: Array, settings: Settings) -> None:
        summary, features = runs.summary, mean(point[None])
        self.deviations = np.array(list(runs.deviations(mean, point).values()))
        layouts, count = summary(features + self.deviations), len(self.deviations) - 1
        self.curvature = layouts.mean(axis=0) - summary(features)[0]
        """The mean of the layouts' summaries is not quite the summary of their mean."""
        usual = _covariance(summary.effects(features, runs.frame.modes))
        seen = _covariance(layouts - layouts.mean(axis=0))
        assumed = _ASSUMED_LAYOUTS * settings.layout_scatter**2
        sizes = np.sqrt(np.diag(seen + assumed * usual) / (count + _ASSUMED_LAYOUTS))
        smooth = _covariance(summary.smooth(_CORRELATION_LENGTH) * sizes)
        self.layout = (seen + _SMOOTH_LAYOUTS * smooth) / (count + _SMOOTH_LAYOUTS)
        self.layout += np.diag(np.r_[_ROUGHNESS * sizes[:-1], 0] ** 2)

        own = settings.scatter**2 * self._excess(runs, np.diag(usual) * settings.scatter**2)
        self.own = own * usual
        self.layout_modes = np.vstack([self.deviations, np.sqrt(assumed) * runs.frame.modes]) / np.sqrt(
            count + _ASSUMED_LAYOUTS
        )
        self.own_modes = np.sqrt(own) * runs.frame.modes

    def _excess(self, runs: Runs, assumed: Array) -> float:
        """Return the factor on the assumed scatter that, with the layouts', gives the replicates'."""
        measured = np.ma.masked_invalid([runs.summary.measured(each) for each in runs.replicates])
        if len(measured) < 2 or not assumed.any() or not (shared := measured.count(axis=0) > 1).any():
            return 1.0
        layout, assumed = np.diag(self.layout)[shared], assumed[shared]
        seen = np.mean(measured[:, shared].var(axis=0, ddof=1) / (layout + assumed))
        count = np.mean(measured.count(axis=0)[shared]) - 1
        ratio = (_ASSUMED_SPECIMENS + count * seen) / (_ASSUMED_SPECIMENS + count)
        return max(1 + (ratio - 1) / np.mean(assumed / (layout + assumed)), _LEAST_SCATTER)


class Evidence:
    """The replicates as one measurement, each weighted by its precision in the part that it shows.

    `sources` are the covariances of its error. `layout` is that of one layout, and `mismatch` that of a
    model's error of unit size.
    """

    def __init__(self, runs: Runs, mean: Mean, point: Array, settings: Settings) -> None:
        self.runs, self.mean, self.scatter = runs, mean, Scatter(runs, mean, point, settings)
        measured = np.array([runs.summary.measured(each) for each in runs.replicates])
        self._shown = np.isfinite(measured).any(axis=0)
        shown = np.ix_(self._shown, self._shown)
        self.layout = layout = self.scatter.layout[shown]
        precisions = []
        for noise, known in zip(runs.noises, np.isfinite(measured), strict=True):
            error = self.scatter.layout + self.scatter.own + _covariance(noise)
            precision = np.zeros_like(error)
            precision[np.ix_(known, known)] = np.linalg.inv(error[np.ix_(known, known)])
            precisions.append(precision[shown])
        covariance = np.linalg.inv(np.sum(precisions, axis=0))
        weights = covariance @ np.array(precisions)
        self._measured = np.einsum("rij,rj->i", weights, np.nan_to_num(measured[:, self._shown]))
        of_layouts = np.sum(weights @ layout @ weights.mT, axis=0)
        self.sources = {
            "scatter": covariance - of_layouts,
            "layout": of_layouts,
            "surrogate": layout * mean.variance(point[None])[0],
        }
        self.mismatch = _covariance(runs.summary.smooth(_CORRELATION_LENGTH))[shown]

    def residuals(self, points: Array) -> Array:
        return (self.runs.summary(self.mean(points)) + self.scatter.curvature)[
            :, self._shown
        ] - self._measured

    def effect(self, point: Array, change: Array) -> Array:
        """Return what a change of the features does to the residuals."""
        features = self.mean(point[None])
        return (self.runs.summary(features + change) - self.runs.summary(features))[0, self._shown]


def _covariance(modes: Array) -> Array:
    return modes.T @ modes
