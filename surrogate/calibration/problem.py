"""What a calibration is given, and the points that it asks for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from surrogate.curves import Array, Output
from surrogate.optimisers import FEWEST_MEMBERS, METHODS

Values = Mapping[str, float]
Outputs = Mapping[str, Output]
Guide = Callable[[Values], Output]
Purpose = Literal["earlier", "design", "search", "slope", "confirm", "layout", "mesh"]
Fidelity = Literal["study", "guide", "fine"]
ObjectiveName = Literal["curve", "five-points"]
SurrogateName = Literal["svr", "nu-svr", "rvm", "gp"]


class NothingToFit(RuntimeError):
    """The runs so far give a method nothing to go on."""


@dataclass(frozen=True)
class Point:
    """A parameter set to be run on one realisation of the model's randomness, for `tests` or else for all.

    The fidelity "study" is the model that is to be calibrated. "guide" is its cheap twin, and "fine" is that
    twin on a finer mesh. `max_runs` counts only the first, and neither the runs of an "earlier" campaign nor
    those that repeat the answer on another "layout".
    """

    values: Values
    purpose: Purpose = "search"
    layout: int = 0
    fidelity: Fidelity = "study"
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Twin:
    """What a test's cheap runs are like.

    Their mesh is the study's, or else `coarser`. If `fine` runs can be had, they are on the study's mesh
    where the twin's is coarser, and else on a finer one, which only measures the error of the mesh.
    """

    coarser: bool = False
    fine: bool = False

    @property
    def nearest(self) -> Fidelity:
        """The cheap fidelity that is most like the study's."""
        return "fine" if self.coarser and self.fine else "guide"


@dataclass(frozen=True)
class Assumption:
    """A number that is held at `value` on the user's behalf. `spread` is the sd of its logarithm.

    In a forward run, `draws` of an earlier posterior stand for its prior. Those of one index belong together.
    """

    value: float
    spread: float
    draws: tuple[float, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """A test that could yet be made: its figure at any values, and that figure's relative error."""

    figure: Callable[[Values], float]
    error: float


@dataclass(frozen=True)
class Target:
    """A test: its measured replicates, and its cheap model and its twin if it has them.

    A smoothed curve no longer shows its noise, so `errors` may give, for each replicate, the standard error
    of its load between each two points. With `guide_is_complete`, only what moves the guide moves the test.
    """

    measured: Sequence[Output] = ()
    fit: bool = True
    guide: Guide | None = None
    twin: Twin | None = None
    errors: Sequence[Array] = ()
    guide_is_complete: bool = False

    @property
    def fitted(self) -> bool:
        return self.fit and len(self.measured) > 0


@dataclass(frozen=True)
class Settings:
    """The choices of all methods; docs/study/calibration.md says what each means."""

    max_runs: int | None = None
    seed: int = 0
    design: Sequence[Values] = ()
    batch: int = 1
    tolerance: float = 0.01
    priors: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    assumptions: Mapping[str, Assumption] = field(default_factory=dict)
    candidates: Mapping[str, Candidate] = field(default_factory=dict)
    mismatch: float = 0.0
    scatter: float = 0.02
    layouts: int = 1
    further_layouts: int = 0
    layout_scatter: float = 0.0
    peak_weight: float = 0.5
    stiffness_weight: float = 0.15
    objective: ObjectiveName = "curve"
    surrogate: SurrogateName | None = None
    optimizer: str = "hgwo"
    population: int = 30
    iterations: int = 200

    @property
    def has_posterior(self) -> bool:
        """Whether the assumptions are those that an earlier calibration left open."""
        return any(each.draws for each in self.assumptions.values())

    def __post_init__(self) -> None:
        fewest = {"max_runs": 1, "batch": 1, "layouts": 1, "population": FEWEST_MEMBERS, "iterations": 1}
        for name, least in fewest.items():
            if (count := getattr(self, name)) is not None and count < least:
                raise ValueError(f"{name} must be at least {least}, not {count}")
        choices = {"objective": get_args(ObjectiveName), "surrogate": (*get_args(SurrogateName), None)}
        for name, known in (choices | {"optimizer": tuple(METHODS)}).items():
            if (given := getattr(self, name)) not in known:
                raise ValueError(f'unknown {name} "{given}". Choose from: {", ".join(filter(None, known))}.')
