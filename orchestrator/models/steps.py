"""The analysis steps: self-weight first, and then the head's travel."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_UP, Context
from typing import TYPE_CHECKING, Literal

from orchestrator.models.phases import Elastic
from orchestrator.study.procedure import Procedure

if TYPE_CHECKING:
    from orchestrator.specimens.meso import MesoTest

_HEAD_SPEED = 0.001  # mm/s, in an implicit dynamic step
_PERIODS = 50  # natural periods in an explicit step, so that about ten pass before the peak
_OVERSTRESS = 0.005  # of the tensile strength, which the default viscosity adds
_TOO_MUCH_OVERSTRESS = 0.05  # lifts a notched beam's peak and fracture energy by some 2 %
_EVEN_INCREMENTS = 1.3  # times the elastic travel, which takes them past the peak of usual concretes
_FASTEST_GROWTH = 0.1  # of the travel so far, in one increment


@dataclass(frozen=True)
class Step:
    """`increment` is the longest allowed, and in an explicit step the time between points of the curve."""

    name: Literal["GRAVITY", "LOAD"]
    procedure: str
    period: float
    increment: float
    frames: int
    marks: tuple[float, ...] = ()  # the times at which increments end, where they are not even
    damping_limit: float = 0.01  # the most energy that stabilisation may take, over the strain energy

    # Cracking needs more iterations, and more attempts at an increment, than Abaqus allows by default.
    iteration_limits: tuple[int, ...] = (8, 10, 9, 30, 20, 8, 12, 20)

    @property
    def line_searches(self) -> int:
        return 0 if self.procedure == "riks" else 5

    @property
    def least_increment(self) -> float:
        """Short enough to follow a crack that jumps, which viscosity spreads over its own time."""
        return 1e-12 * self.period

    @property
    def increment_limit(self) -> int:
        return 1000 * round(self.period / self.increment)

    @property
    def increments_a_frame(self) -> int:
        return math.ceil(self.period / self.increment / self.frames)


def steps_of(test: MesoTest, procedure: Procedure, concrete: Elastic) -> tuple[Step, ...]:
    """Travel beyond the usual takes more increments, so that the peak is resolved as finely."""
    kind, travel = procedure.procedure, test.head_travel
    length = max(1, travel / test.usual_travel)
    period = 1.0
    if kind == "explicit":
        natural = test.natural_period(math.sqrt(concrete.E / concrete.density))
        period = procedure.duration or _rounded_up(_PERIODS * length * natural)
    elif kind == "implicit":
        period = procedure.duration or _rounded_up(travel / _HEAD_SPEED)
    points = max(2, round(procedure.increments * test.increment_share * length))
    points *= 4 if kind == "explicit" else 1
    load = Step("LOAD", kind, period, _rounded_up(period / points), procedure.frames)
    if procedure.graded and test.elastic_travel:
        load = _graded(load, _EVEN_INCREMENTS * test.elastic_travel / travel * period)
    if not test.weighed:
        return (load,)
    if kind == "explicit":
        return Step("GRAVITY", kind, period / 5, period / 50, 1), load
    return Step("GRAVITY", "static", 1.0, 1.0, 1), load


def _graded(step: Step, start: float) -> Step:
    """Lengthen the increments after the time `start`, as the curve straightens.

    They follow from geometry alone. Increments that followed the load would put steps into the slopes.
    """
    growth, marks = min(step.increment / start, _FASTEST_GROWTH), [0.0]
    while marks[-1] < step.period:
        marks.append(marks[-1] + max(step.increment, growth * marks[-1]))
    longest = _rounded_up(marks[-1] - marks[-2])
    return replace(step, increment=longest, marks=tuple(round(mark, 6) for mark in marks[1:-1]))


def viscosity_of(procedure: Procedure, load: Step, cracking_strain: float, band_strain: float) -> float:
    """Return the relaxation time of the viscous regularisation.

    A crack band that is stretched by `band_strain` in the step carries an extra stress of E times its strain
    rate times that time. The default holds this to a small share of the strength, whatever the mesh.
    """
    if procedure.procedure in ("explicit", "riks"):
        return 0.0
    share = (
        _OVERSTRESS * cracking_strain / band_strain if procedure.viscosity is None else procedure.viscosity
    )
    return share * load.period


def viscosity_doubts(procedure: Procedure, cracking_strain: float, band_strain: float) -> tuple[str, ...]:
    """Say if the study's own viscosity adds too much stress to the crack band of `viscosity_of`."""
    overstress = (procedure.viscosity or 0) * band_strain / cracking_strain
    if overstress <= _TOO_MUCH_OVERSTRESS:
        return ()
    return (
        f"solver.viscosity = {procedure.viscosity:g} adds about {100 * overstress:.0f} % to the strength of "
        "a crack, so a fit gives too low a strength and fracture energy. Leave it out, or keep it under "
        f"{_TOO_MUCH_OVERSTRESS * cracking_strain / band_strain:.1e}",
    )


def _rounded_up(value: float) -> float:
    """To three digits, which CAE keeps, and which leave no sliver of a step for a last increment."""
    return float(Context(prec=3, rounding=ROUND_UP).create_decimal(f"{value:.9g}"))
