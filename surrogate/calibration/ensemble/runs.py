"""One test's runs at every fidelity, and the mean over layouts that they show."""

from dataclasses import dataclass
from functools import cached_property
from itertools import starmap, zip_longest

import numpy as np

from surrogate import curves
from surrogate.calibration.ensemble.summary import Summary
from surrogate.calibration.frames import Frame, frame_for
from surrogate.calibration.kriging import Kriging, LayoutKernel
from surrogate.calibration.problem import Fidelity, Target, Twin
from surrogate.calibration.space import Space
from surrogate.calibration.trend import Trend, completed
from surrogate.curves import Array, Output

Place = tuple[tuple[float, ...], int]
"""A point of the box, and a layout."""

REMESHING = 0.35**2
"""What another mesh or solver changes at random in a layout's run, over the variance between layouts."""

_KERNEL = LayoutKernel(noise=0.04, scatter=1 / 3)
_UNGUIDED = 2.5
"""A slope that no guide has foretold is this many times as uncertain."""


@dataclass(frozen=True)
class Mean:
    """The features of the mean over layouts: the guide, a Gaussian process of the cheap runs, and `offset`.

    The process knows which runs share a layout, so a pair gives a slope, and all together give the level.
    """

    trend: Trend
    process: Kriging
    scale: Array
    offset: Array
    offset_variance: float

    def __call__(self, points: Array) -> Array:
        return self.trend(points) + self.process.predict(self._of_mean(points)) + self.offset

    def variance(self, points: Array) -> Array:
        """Return the variance of this estimate, over that between layouts."""
        return self.process.variance(self._of_mean(points)) / _KERNEL.scatter**2 + self.offset_variance

    def _of_mean(self, points: Array) -> Array:
        return np.c_[points * self.scale, np.full(len(points), np.nan)]


class Runs:
    """`outputs` holds None for a run that failed. A test that has no twin stands for its own."""

    def __init__(self, name: str, target: Target, replicates: list[Output], space: Space) -> None:
        self.name, self.target, self.replicates, self._space = name, target, replicates, space
        self.twin = target.twin or Twin()
        self.cheapest: Fidelity = "guide" if target.twin else "study"
        self.nearest = self.twin.nearest if target.twin else self.cheapest
        self.outputs: dict[Fidelity, dict[Place, Output | None]] = {"guide": {}, "fine": {}, "study": {}}
        self.outputs["guide"] = self.outputs[self.cheapest]

    @cached_property
    def typical(self) -> Output:
        """The measurement or, for a test without one, the consensus of its runs."""
        told = [each for runs in self.outputs.values() for each in runs.values() if each is not None]
        return curves.consensus(self.replicates or told)

    @cached_property
    def frame(self) -> Frame:
        return frame_for(self.typical)

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.frame, self.typical)

    @cached_property
    def noises(self) -> list[Array]:
        """The modes of each replicate's own errors."""
        return list(starmap(self.summary.noise, zip_longest(self.replicates, self.target.errors)))

    @cached_property
    def trend(self) -> Trend:
        return Trend(self._space, self.frame, self.typical, self.target.guide)

    def features(self, fidelity: Fidelity) -> dict[Place, Array]:
        """Return the features of each run that reached its peak."""
        told = self.outputs[fidelity].items()
        return {at: self.frame.encode(run) for at, run in told if run is not None and self.frame.scales(run)}

    def confirmed(self, point: Array) -> bool:
        return any(at[0] == tuple(point) for at in self.features("study"))

    def reaches_the_measurement(self) -> bool:
        """Tell whether any cheap run goes as far as the measurement is compared."""
        ends = [run[0][-1] for run in self.outputs["guide"].values() if isinstance(run, tuple)]
        return not self.frame.x.size or max(ends) >= self.frame.x[-1]

    def differences(self, fidelity: Fidelity) -> dict[Place, Array]:
        """Return what each run differs by from its twin on the rung below."""
        below = self.features("guide")
        if fidelity == "study" and self.nearest == "fine":
            correction = self._average(self.differences("fine"))
            below = {at: row + correction for at, row in below.items()} | self.features("fine")
        return {at: completed(row - below[at]) for at, row in self.features(fidelity).items() if at in below}

    def mean(self, unlearnt: tuple[float, ...] | None = None) -> Mean:
        """Return the mean on the study's solver and mesh, leaving out its runs at the point `unlearnt`."""
        places, features = zip(*self.features("guide").items(), strict=True)
        points, layouts = (np.array(each, dtype=float) for each in zip(*places, strict=True))
        idle = self.target.guide_is_complete and self.trend.guided and not self.target.fitted
        scale = self._space.reach.clip(0.15, 1.5) * np.where(self.trend.feels, 1, 0 if idle else _UNGUIDED)
        left = np.array(features) - self.trend(points)
        process = Kriging(np.c_[points * scale, layouts], left, self.frame.modes, _KERNEL)
        rungs = [{at: row for at, row in self.differences("study").items() if at[0] != unlearnt}]
        if self.nearest == "fine":
            rungs.append(self.differences("fine"))
        offset = np.sum([self._average(rung) for rung in rungs], axis=0)
        return Mean(self.trend, process, scale, offset, sum(REMESHING / len(rung) for rung in rungs if rung))

    def deviations(self, mean: Mean, near: Array) -> dict[int, Array]:
        """Return how each layout differs from the mean, by its run that lies nearest to a point."""
        features = self.features("guide")
        farthest_first = sorted(features, key=lambda at: -np.linalg.norm((at[0] - near) * mean.scale))
        places = {at[1]: at for at in farthest_first}
        expected = mean(np.array([point for point, _ in places.values()])) - mean.offset
        rows = np.array([completed(row) for row in [features[at] for at in places.values()] - expected])
        return dict(zip(places, rows - rows.mean(axis=0), strict=True))

    def by_typicality(self, near: Array) -> list[int]:
        """Return the layouts, first that whose run would lie nearest to the mean."""
        mean = self.mean()
        deviations = self.deviations(mean, near)
        if self.nearest == "fine" and (fine := self.differences("fine")):
            deviations = {at[1]: deviations[at[1]] + row - self._average(fine) for at, row in fine.items()}
        features = mean(near[None])
        distance = {
            layout: np.sum((self.summary(features + row) - self.summary(features)) ** 2)
            for layout, row in deviations.items()
        }
        return sorted(sorted(distance), key=distance.__getitem__)

    def _average(self, rows: dict[Place, Array]) -> Array:
        return np.mean(list(rows.values()), axis=0) if rows else np.zeros(self.frame.modes.shape[1])
