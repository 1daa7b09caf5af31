"""A study with its measurements read: what turns parameter sets into named jobs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.campaign import assumptions, guide
from orchestrator.campaign.naming import deck_hash, digest, run_name
from orchestrator.campaign.subroutine import Subroutine, with_subroutine
from orchestrator.campaign.twins import Twins
from orchestrator.errors import InputError, concerning
from orchestrator.jobs.job import JobInput
from orchestrator.models.render import render
from orchestrator.readers.curves import Specimen, read_measured
from orchestrator.store.records import Run, Trial
from orchestrator.study.case import Case
from orchestrator.study.engines import ENGINES, Builtin, Engine
from orchestrator.study.study import Study
from surrogate import calibration, curves
from surrogate.calibration.problem import Assumption, Fidelity, Target
from surrogate.calibration.result import Result

if TYPE_CHECKING:
    from surrogate.calibration.method import Method


@dataclass(frozen=True)
class Order:
    """A rendered run."""

    name: str
    case: Case
    layout: int
    job: JobInput
    deck_hash: str
    fidelity: Fidelity = "study"

    @property
    def extraction_hash(self) -> str:
        return digest(self.job.extraction)[:16]

    def is_met_by(self, run: Run | None) -> bool:
        """Whether `run` has a curve of this order's deck, read at its gauges."""
        if run is None or run.state == "failed":
            return False
        return (run.deck_hash, run.extraction_hash) == (self.deck_hash, self.extraction_hash)


@dataclass(frozen=True)
class Basis:
    """What a calibration hands to a prediction: what it fitted and left open, its error and its cautions."""

    fitted: frozenset[str]
    left_open: dict[str, Assumption]
    mismatch: float
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """`solver` and `revision` are those that the runs are named under: in a replay, the recorded ones.

    So is `twin_revision`, for the cheap runs. It is None for a campaign that has none. A prediction has a
    `basis`.
    """

    study: Study
    includes: Path
    solver: str
    revision: int
    specimens: Mapping[str, list[Specimen]] = field(repr=False)
    subroutine: Subroutine | None = None
    twin_revision: int | None = Builtin.revision
    basis: Basis | None = field(default=None, repr=False)
    _orders: dict[object, Order] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, study: Study, includes: Path) -> Plan:
        specimens = {}
        for name in study.test_names:
            with concerning(f"tests.{name}.measured"):
                specimens[name] = read_measured(study.case(name).test)
        engine = study.solver.engine
        study, subroutine = with_subroutine(study) if engine.external else (study, None)
        return cls(study, includes, engine.name, engine.revision, specimens, subroutine)

    @property
    def engine(self) -> Engine:
        return ENGINES[self.solver]

    def earlier_forms(self) -> list[Plan]:
        """Return the plan, then as it would be on each earlier built-in solver, and without cheap runs."""
        return [replace(self, twin_revision=each or None) for each in range(Builtin.revision, -1, -1)]

    @cached_property
    def targets(self) -> Mapping[str, Target]:
        return guide.targets(self.study, self.specimens)

    @property
    def calibrates(self) -> bool:
        return any(target.fitted for target in self.targets.values())

    @cached_property
    def design(self) -> list[dict[str, float]]:
        """The adaptive method needs no design, and takes one only if the study writes one."""
        if self.calibrates and self.study.calibration.method == "adaptive" and not self.study.has_design:
            return []
        return self.study.design.points(self.study.parameters)

    def method(self) -> Method:
        study = self.study
        if self.calibrates and not study.parameters:
            raise InputError(
                "parameters: nothing varies, so there is nothing to fit. Give a range, such as "
                '"mortar.ft" = [1.5, 7], or set fit = false on the tests to compare with them.'
            )
        self._refuse_idle_parameters()
        bounds = {name: (each.low, each.high) for name, each in study.parameters.items()}
        targets, twins = dict(self.targets), self.twins
        for name, meshes in twins.meshes.items() if twins else ():
            targets[name] = replace(targets[name], twin=meshes.twin)
        layouts = twins.layouts if twins else study.calibration.layouts or 1
        fitted = [name for name, target in targets.items() if target.fitted]
        random = bool(fitted or layouts > 1) and self._has_random_layout
        try:
            return calibration.create(
                study.calibration.method,
                bounds,
                targets,
                design=self.design,
                assumptions=self.assumptions,
                mismatch=self.basis.mismatch if self.basis else 0.0,
                candidates=assumptions.candidates(study, fitted[0]) if fitted else {},
                **study.calibration.settings(self.units, layouts, random=random),
            )
        except ValueError as error:
            message = str(error)
            raise InputError(
                message if message.startswith("calibration") else f"calibration: {message}"
            ) from None

    @property
    def units(self) -> dict[str, str]:
        assumed = {name: assumptions.UNITS[name] for name in self.assumptions}
        return {name: parameter.unit for name, parameter in self.study.parameters.items()} | assumed

    @cached_property
    def assumptions(self) -> dict[str, Assumption]:
        return assumptions.assumptions(self.study) | (self.basis.left_open if self.basis else {})

    @property
    def slope_runs(self) -> int:
        measured = self.calibrates or any(each.draws for each in self.assumptions.values())
        return 2 * (len(self.study.parameters) + len(self.assumptions)) * measured

    @cached_property
    def twins(self) -> Twins | None:
        """The cheap runs, if a search or a mean needs them, and they would gain anything."""
        study, calibration = self.study, self.study.calibration
        searches = self.calibrates and calibration.method == "adaptive"
        if not (searches or not study.parameters) or not calibration.guide:
            return None
        if self.twin_revision is None or self.engine.dry_run or self.subroutine:
            return None
        specimens = max(len(target.measured) * target.fit for target in self.targets.values())
        twins = Twins.of(
            study, self.includes, self.engine, specimens, self.slope_runs, self._has_random_layout
        )
        cheaper = self.engine.licensed or any(each.twin.coarser for each in twins.meshes.values())
        gains = twins.layouts > 1 or (searches and cheaper) or twins.remark
        return twins if gains and not twins.too_large and not any(self._lost_on(twins)) else None

    def _lost_on(self, twins: Twins) -> Iterator[str]:
        """Name the parameters that no twin has, such as a coefficient of friction."""
        for name, parameter in self.study.parameters.items():
            ends = [{name: end} for end in (parameter.low, parameter.high)]
            cases = [[twins.applied(self.case(test, end), "guide") for test in twins.meshes] for end in ends]
            if name.startswith("tests.") and all(
                low.test == high.test for low, high in zip(*cases, strict=True)
            ):
                yield name

    def _refuse_idle_parameters(self) -> None:
        for name, parameter in self.study.parameters.items():
            moved = self.orders({name: parameter.high})
            if all(order.job == self.nominal[test].job for test, order in moved.items()):
                raise InputError(
                    f'parameters."{name}": no test depends on it. Remove it, or make a test use it.'
                )

    @cached_property
    def _has_random_layout(self) -> bool:
        cases = [order.case for order in self.nominal.values()]
        # Asking the mesh spares a second packing.
        packed = any(case.test.has_packed_aggregate(case.concrete.aggregate, self.includes) for case in cases)
        return packed or any(
            self.order(name, layout=1).name != order.name for name, order in self.nominal.items()
        )

    @cached_property
    def nominal(self) -> dict[str, Order]:
        """Each test in the middle of the ranges. Rendering it proves that the specimen can be made."""
        orders = self.orders()
        for (first, one), (second, other) in combinations(orders.items(), 2):
            if one.name == other.name and one.extraction_hash != other.extraction_hash:
                raise InputError(
                    f"tests.{second}: this is the specimen of tests.{first} with other gauges. "
                    # Further layouts take the next seeds, so a near one would meet them.
                    "Give it a layout of its own, as aggregate = { seed = 100 }."
                )
        return orders

    def case(self, test: str, values: Mapping[str, float] | None = None, layout: int = 0) -> Case:
        case = self.study.case(test, values, layout)
        reach = [curves.extent(each) for each in self.targets[test].measured if isinstance(each, tuple)]
        return replace(case, test=case.test.covering(self.axes(test)[0], max(reach))) if reach else case

    def order(
        self,
        test: str,
        values: Mapping[str, float] | None = None,
        layout: int = 0,
        fidelity: Fidelity = "study",
    ) -> Order:
        key = test, frozenset((values or {}).items()), layout, fidelity
        if key not in self._orders:
            case = self.case(test, values, layout)
            if fidelity != "study":
                if not self.twins or fidelity not in self.twins.meshes[test].sizes:
                    raise InputError(f"tests.{test}: this study has no cheap runs.")
                case = self.twins.applied(case, fidelity)
            self._orders[key] = self.rendered(case, layout, fidelity)
        return self._orders[key]

    def solver_of(self, fidelity: str) -> tuple[str, int]:
        """Return the name and the revision of the solver that runs of this fidelity are named under."""
        return (
            (self.solver, self.revision) if fidelity == "study" else (Builtin.name, self.twin_revision or 0)
        )

    def rendered(self, case: Case, layout: int, fidelity: Fidelity) -> Order:
        with concerning(f"tests.{case.name}"):
            job = render(case, self.includes)
        if self.subroutine:
            job = self.subroutine.added_to(job, self.includes)
        deck = deck_hash(job)
        return Order(run_name(deck, *self.solver_of(fidelity)), case, layout, job, deck, fidelity)

    def still_renders(self, order: Order) -> bool:
        """A user's own deck is read again for each run, and may have been edited since `order`."""
        return self.rendered(order.case, order.layout, order.fidelity).name == order.name

    def orders(
        self, values: Mapping[str, float] | None = None, layout: int = 0, fidelity: Fidelity = "study"
    ) -> dict[str, Order]:
        return {test: self.order(test, values, layout, fidelity) for test in self.study.test_names}

    def orders_at(self, result: Result) -> dict[str, Order]:
        """Return each test at the answer, on the layout that stands for the rest."""
        layouts = {test: prediction.layout for test, prediction in result.tests.items()}
        return {test: self.order(test, result.values, layouts.get(test, 0)) for test in self.study.test_names}

    def order_of(self, trial: Trial, test: str) -> Order:
        return self.order(test, trial.values, trial.layout, trial.fidelity)

    def axes(self, test: str) -> tuple[str, str]:
        """Return the channels of the test's curve: those measured, or else the model's usual ones."""
        for specimen in self.specimens[test]:
            if specimen.abscissa:
                return specimen.abscissa, specimen.ordinate
        usual = self.study.case(test).test
        return usual.abscissa, usual.ordinate(usual.abscissa)

    def output(self, test: str, run: Run) -> curves.Output | None:
        """Return the run's curve, or the one figure that the test makes of it. It may have neither."""
        if run.state == "failed":
            return None
        abscissa, measured = self.axes(test)[0], self.targets[test].measured
        kind = self.nominal[test].case.test
        whole = kind.response(run.channels, abscissa)
        curve = curves.finite_part(whole) if len(whole[0]) > 1 else None
        if not isinstance(curve, tuple):
            return None
        return kind.output(curve, abscissa, any(isinstance(each, tuple) for each in measured))
