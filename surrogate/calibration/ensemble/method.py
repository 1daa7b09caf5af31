"""The rounds: approach on one layout, measure slopes and scatter on many, settle, confirm, and predict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from surrogate.calibration.adaptive import Adaptive
from surrogate.calibration.ensemble.conclusion import Findings
from surrogate.calibration.ensemble.fit import Fit, Fits
from surrogate.calibration.ensemble.runs import Runs
from surrogate.calibration.ensemble.unknowns import Unknowns
from surrogate.calibration.method import Method
from surrogate.calibration.problem import Fidelity, NothingToFit, Outputs, Point, Purpose, Settings, Target
from surrogate.calibration.result import Result
from surrogate.curves import Array

_APPROACHING_RUNS = 2
_ROUGH_TOLERANCE = 0.05
_FINE_LAYOUTS = 3
_SETTLING_LAYOUTS = 4
_MOST_SETTLINGS = 4
_PREDICTING_LAYOUTS = 8
_PLAUSIBLE_DRAWS = 200
_MOST_CONFIRMATIONS = 3
_SETTLED, _AGREEING = 0.3, 0.5
"""Moves of the answer, in its standard deviations, that are worth no more cheap runs, and no dear one."""


class Ensemble(Method):
    """`history` holds the runs of the study's own model, and `runs` those of every fidelity."""

    name = "adaptive"

    def __init__(
        self, bounds: Mapping[str, tuple[float, float]], targets: Mapping[str, Target], settings: Settings
    ) -> None:
        single = replace(settings, layouts=1, further_layouts=0)
        super().__init__(bounds, targets, single)
        self._layouts, self.unknowns = settings.layouts, Unknowns(bounds, settings)
        self.runs = {
            name: Runs(name, test.target, test.replicates, self.unknowns) for name, test in self.tests.items()
        }
        self._fitted = [runs for runs in self.runs.values() if runs.target.fitted]
        rough = replace(single, max_runs=None, batch=1, tolerance=_ROUGH_TOLERANCE)
        self._approach = Adaptive(bounds, {runs.name: runs.target for runs in self._fitted}, rough)
        self._alone = Adaptive(bounds, targets, single)
        self._told: list[Point] = []
        self._known_fits: Fits | None = None

    def tell(self, point: Point, outputs: Outputs | None) -> None:
        checked, self._known_fits = self._checked(outputs), None
        place = tuple(self.unknowns.to_box(point.values)), point.layout
        for name in point.tests or self.runs:
            self.runs[name].outputs[point.fidelity][place] = checked.get(name)
        if point.purpose != "earlier":
            self._told.append(point)
        if point.layout == 0 and point.values.keys() == set(self.space.names):
            if point.fidelity == "study":
                self._alone.tell(point, checked)
            elif point.purpose in ("earlier", "design", "search"):
                self._approach.tell(
                    point, {name: checked[name] for name in checked.keys() & self._approach.tests}
                )

    def ask(self, count: int | None = None) -> list[Point]:
        if not self._fitted:
            return self._predict(np.zeros(len(self.unknowns)))
        if points := self._approach_further():
            return points
        if not self._approach.successes:
            return self._alone.ask(count)
        return self._survey() or self._settle() or self._confirm() or self._predict(self._answer)

    def result(self) -> Result:
        if self._fitted and not self._approach.successes:
            result = self._alone.result()
            note = "No cheap run reached its peak, so the study's own layout was fitted, and not a mean."
            return replace(result, cautions=(note, *result.cautions))
        answer = self._answer if self._fitted else np.zeros(len(self.unknowns))
        if not all(runs.confirmed(answer) for runs in self._fitted):
            raise NothingToFit(
                "no run reached the peak load in every fitted test, so the answer is unconfirmed"
            )
        if not any(runs.confirmed(answer) for runs in self.runs.values()):
            raise NothingToFit("no run succeeded")
        fits = self._fits(unlearnt=answer) if self._fitted else None
        result = Findings(self.space, self.unknowns, self.runs, answer, fits, self.settings).result()
        return replace(
            result,
            method=self.name if fits else "parameter-study",
            stopped=self._stopped(),
            runs=max(len(self._centres("confirm", "study")), 1),
            convergence={"inversion": self._approach.convergence} if fits else {},
        )

    def _approach_further(self) -> list[Point]:
        """With guides, two runs bring the answer near enough for slopes to take it further."""
        points, approach = self._approach.ask(), self._approach
        guided = all(test.trend.guided for test in approach.fitted)
        designed = any(point.purpose == "design" for point in points)
        if self._centres("layout") or (guided and approach.successes >= _APPROACHING_RUNS and not designed):
            return []
        return [replace(point, fidelity="guide", tests=tuple(approach.tests)) for point in points]

    def _survey(self) -> list[Point]:
        """A quarter of the layouts come with the slopes, and the rest where those place the answer."""
        first = max(self._layouts // 4, 2)
        done = {point.layout for point in self._told if point.purpose == "layout"}
        if not done:
            centre = self.unknowns.to_box(self._approach.estimate())
            return self._at(centre, "layout", range(first)) + self._slopes(centre, first)
        if len(done) < self._layouts:
            return self._at(self._best(), "layout", range(first, self._layouts))
        return [] if self._centres("mesh") else self._on_two_meshes(self._best(), self._fitted)

    def _slopes(
        self,
        centre: Array,
        layouts: int,
        tests: Sequence[Runs] = (),
        limits: tuple[ArrayLike, ArrayLike] = (-1, 1),
    ) -> list[Point]:
        """Step to either side along each axis, on layouts that take turns so that their accidents cancel."""
        steps = np.diag(self.unknowns.steps)
        sides = (centre + np.stack([steps, -steps], axis=1)).reshape(-1, len(centre)).clip(*limits)
        moved = [side for side in sides if np.abs(side - centre).max() > 0.05]
        return [
            point
            for turn, side in enumerate(moved)
            for point in self._at(side, "slope", [turn % layouts], tests=tests)
        ]

    def _on_two_meshes(self, centre: Array, tests: Iterable[Runs]) -> list[Point]:
        fidelities: tuple[Fidelity, ...] = ("fine", "guide")
        return [
            point
            for runs in tests
            if runs.twin.fine and runs.features("guide")
            for fidelity in fidelities
            for point in self._at(
                centre, "mesh", runs.by_typicality(centre)[:_FINE_LAYOUTS], fidelity, [runs]
            )
        ]

    def _settle(self) -> list[Point]:
        """Solve a few layouts again at the best point, until that no longer moves."""
        centres, confirmed = self._centres("confirm"), self._centres("confirm", "study")
        if centres and centres[-1] != tuple(self._answer):
            return []
        if confirmed and confirmed[-1] == centres[-1]:
            if self._agrees() or len(confirmed) >= self._most_confirmations:
                return []
        elif centres:
            since = len(centres) - (centres.index(confirmed[-1]) + 1 if confirmed else 0)
            if since >= _MOST_SETTLINGS or self._is_small(self._best() - self._answer, _SETTLED):
                return []
        best = self._best()
        if tuple(self.unknowns.to_box(self.unknowns.values(best))) in centres:
            return []
        return [
            point
            for runs in self._fitted
            for point in self._at(best, "confirm", runs.by_typicality(best)[:_SETTLING_LAYOUTS], tests=[runs])
        ]

    def _confirm(self) -> list[Point]:
        return self._typical_runs(self._answer, self._fitted)

    def _predict(self, answer: Array) -> list[Point]:
        """Solve the tests that are not fitted at the answer, and beside it if its posterior is given."""
        others = [runs for runs in self.runs.values() if not runs.target.fitted]
        if not others or not all(runs.confirmed(answer) for runs in self._fitted):
            return []
        asked = {point.purpose for point in self._told if others[0].name in point.tests}
        if "layout" not in asked:
            count = min(self._layouts, _PREDICTING_LAYOUTS) if self._fitted else self._layouts
            points = self._at(answer, "layout", range(count), others[0].cheapest, others)
            if self.settings.has_posterior and others[0].cheapest == "guide":
                # Without slopes, the doubt in the guide's would be most of the band. Past the posterior's
                # draws, a value may be one that no material has.
                plausible = np.vstack([answer, self.unknowns.draws(_PLAUSIBLE_DRAWS, self.settings)])
                points += self._slopes(answer, count, others, (plausible.min(axis=0), plausible.max(axis=0)))
            return points
        refined = [runs for runs in others if runs.nearest == "fine" and not runs.outputs["fine"]]
        return self._on_two_meshes(answer, refined) or self._typical_runs(answer, others)

    def _typical_runs(self, answer: Array, tests: Sequence[Runs]) -> list[Point]:
        """Ask for the study's own run, and its twin, on the most typical layout that it has not had."""
        points = []
        for runs in tests:
            had = [layout for _, layout in runs.outputs["study"]]
            asked = [point for point in self._told if point.fidelity == "study" and runs.name in point.tests]
            here = sum(point.values == self.unknowns.values(answer) for point in asked)
            if not here or (not runs.confirmed(answer) and len(asked) < self._most_confirmations):
                ranked = runs.by_typicality(answer) if runs.features("guide") else [0]
                layout = min(ranked, key=had.count) if asked else ranked[0]
                points += self._at(answer, "confirm", [layout], runs.nearest, [runs])
                points += self._at(answer, "confirm", [layout], "study", [runs])
        return points

    def _at(
        self,
        point: Array,
        purpose: Purpose,
        layouts: Iterable[int],
        fidelity: Fidelity = "guide",
        tests: Sequence[Runs] = (),
    ) -> list[Point]:
        names = tuple(runs.name for runs in tests or self._fitted)
        return [Point(self.unknowns.values(point), purpose, layout, fidelity, names) for layout in layouts]

    def _centres(self, purpose: Purpose, fidelity: Fidelity = "guide") -> list[tuple[float, ...]]:
        """Return the points at which such runs were made, in order."""
        told = [point for point in self._told if (point.purpose, point.fidelity) == (purpose, fidelity)]
        return list(dict.fromkeys(tuple(self.unknowns.to_box(point.values)) for point in told))

    @property
    def _answer(self) -> Array:
        """The last point at which cheap runs of every fitted test succeeded."""
        centres = [*self._centres("layout")[:2], *self._centres("confirm")]
        solved = [{at[0] for at in runs.features("guide")} for runs in self._fitted]
        return np.array(
            next((each for each in centres[::-1] if all(each in at for at in solved)), centres[0])
        )

    @property
    def _most_confirmations(self) -> int:
        return self.settings.max_runs or _MOST_CONFIRMATIONS

    def _fits(self, unlearnt: Array | None = None) -> Fits:
        if unlearnt is not None:
            means = {runs: runs.mean(tuple(unlearnt)) for runs in self._fitted}
            return Fits.of(self.unknowns, means, self._answer, self.settings)
        if self._known_fits is None:
            means = {runs: runs.mean() for runs in self._fitted}
            self._known_fits = Fits.of(self.unknowns, means, self._answer, self.settings)
        return self._known_fits

    def _best(self) -> Array:
        return self._fits().chosen.point

    def _is_small(self, move: Array, deviations: float, fit: Fit | None = None) -> bool:
        sd = np.sqrt(np.diag((fit or self._fits().chosen).covariance))
        return bool(
            np.all(np.abs(move) <= deviations * sd + self.settings.tolerance / 2 / self.unknowns.reach)
        )

    def _agrees(self) -> bool:
        """Tell whether the study's runs at the answer leave it about where it is."""
        fits = self._fits(unlearnt=self._answer)
        return self._is_small(fits.unlearnt_shift(self._answer), _AGREEING, fits.held)

    def _stopped(self) -> str:
        if not self._fitted:
            mean = f"Each test is the mean of {self._layouts} layouts."
            return mean if self._layouts > 1 else "Each test is solved on one layout."
        if self._agrees():
            return f"The mean of {self._layouts} layouts is fitted, and the last run confirms the cheap ones."
        return (
            f"The {self._most_confirmations} runs that max_runs allows are spent, and the last would still "
            "move the answer. The intervals include that move."
        )
