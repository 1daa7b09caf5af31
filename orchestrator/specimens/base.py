"""What a campaign may ask of any `[tests.NAME]` table."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from fracture.softening import Softening
from orchestrator.errors import InputError
from orchestrator.models.channels import strength
from orchestrator.study.aggregate import Aggregate
from orchestrator.study.materials import Concrete
from orchestrator.study.measurement import Measured
from orchestrator.study.section import Section
from surrogate.curves import Curve, Output, onward

if TYPE_CHECKING:
    from orchestrator.jobs.job import JobInput
    from orchestrator.models.crack_fit import Toughness
    from orchestrator.models.describe import Description
    from orchestrator.models.drawing import Drawing
    from orchestrator.readers.curves import Specimen
    from orchestrator.specimens.meso import MesoTest
    from orchestrator.study.case import Case

_BYTES_AN_ELEMENT = 120


class Test(Section):
    """A test's keys, and all that follows from its kind. Ask it, and never look at its class or `model`."""

    model: str
    measured: Measured | None = None
    fit: bool = True

    def changed(self, **keys: Any) -> Self:
        """Return a copy with other keys, such as a coarser `element_size`, or raise `ValueError`."""
        return self.model_validate({key: getattr(self, key) for key in self.model_fields_set} | keys)

    @classmethod
    def borrowed(
        cls, given: Mapping[str, Any], aggregate: Aggregate, others: Iterator[Test]
    ) -> dict[str, Any]:
        """Return the defaults that follow from the study's mix, and from its `others` that have a mesh."""
        return {}

    # The model

    follows_procedure: ClassVar[bool] = True
    """Its job is written as `[solver]` asks: for any procedure, and as a deck or a CAE script."""
    has_placeholders: ClassVar[bool] = False
    """It takes parameters under names of the user's own."""

    @abstractmethod
    def job(self, case: Case, includes: Path) -> JobInput:
        """Render `case`. What its runs share, such as the mesh, is written once into `includes`."""

    @abstractmethod
    def card(self, case: Case, includes: Path) -> str:
        """Return the materials of `case` as keywords for another deck."""

    @abstractmethod
    def description(self, case: Case, includes: Path) -> Description: ...

    def covering(self, abscissa: str, extent: float) -> Self:
        """Return the test, driven so far that `abscissa` surely reaches `extent`."""
        return self

    def has_packed_aggregate(self, aggregate: Aggregate, includes: Path) -> bool:
        """Whether the mesh is known to change with the seed."""
        return False

    def picture(self, aggregate: Aggregate) -> dict[str, np.ndarray]:
        """Return a cut through the mesostructure, if that is known."""
        return {}

    def drawing(self, case: Case, includes: Path) -> Drawing | None:
        """Return the side view with its rig, if that is known."""
        return None

    def cautions(self, name: str) -> tuple[str, ...]:
        """Say what in these keys would bias the answer."""
        return ()

    def folded(self, aggregate: Aggregate) -> float | None:
        """Return the share of its "mortar" that is aggregate too small for the mesh, if that is known."""
        return None

    # The cheap twin

    effort: ClassVar[float] = 1.0
    """The time of a run over that of a beam with as many elements, of which only a band cracks."""

    @property
    def mesh_size(self) -> float | None:
        """The element size, if it is mesofit that makes the mesh."""
        return None

    @property
    def is_of_voxels(self) -> bool:
        return False

    @property
    def has_interfaces(self) -> bool:
        return False

    def coarsest_element_size(self, aggregate: Aggregate) -> float:
        """Return the largest voxels that still resolve the aggregate of this test's own mesh."""
        raise NotImplementedError

    def twin(self, element_size: float | None) -> Self:
        """Return the test for a cheap run, in voxels of this size if one is given, or raise `ValueError`."""
        return self

    def coarsened(self) -> Iterator[MesoTest]:
        """Yield the test, with its own rig, on ever coarser meshes."""
        return iter(())

    def elements(self, case: Case, includes: Path) -> int:
        """Return about how many solid elements it has."""
        job = self.job(case, includes)
        return (len(job.text) + sum(each.stat().st_size for each in job.includes)) // _BYTES_AN_ELEMENT

    leans_on: ClassVar[tuple[str, ...]] = ()
    """The keys that move its result, and that a study of it may well leave to their defaults."""
    guide_is_complete: ClassVar[bool] = False
    """Whether its guide depends on every material value that the test depends on."""
    advised_as: ClassVar[str] = ""
    """Its name among the further tests that a result advises, from which it is dropped once it is fitted."""

    def relatives(self) -> dict[str, Test]:
        """Name the variants of this test whose peak would tell something new of the concrete."""
        return {}

    # The output

    peak_name: ClassVar[str] = ""
    """What the report calls the test's one figure, if that is no peak load or compressive strength."""

    @property
    @abstractmethod
    def abscissa(self) -> str:
        """The channel that the curve runs along, where no measurement names another."""

    def ordinate(self, abscissa: str) -> str:
        return "stress" if abscissa == "strain" else "load"

    def response(self, channels: Mapping[str, ArrayLike], abscissa: str | None = None) -> Curve:
        """Return a run's curve, without the points at which `abscissa` runs backwards."""
        abscissa = abscissa or self.abscissa
        x, y = (np.asarray(channels[axis], float) for axis in (abscissa, self.ordinate(abscissa)))
        return onward(x, y)

    def press_gain(self, fractions: Mapping[str, float]) -> float:
        """Return the factor on the stress and strain of a mesh that makes them a testing machine's."""
        return 1.0

    def output(self, curve: Curve, abscissa: str, curve_measured: bool) -> Output | None:
        """Return what is compared with the measurement. `peak_simulated` is this figure, or its peak."""
        return self.figure(*curve) if abscissa == "strain" and not curve_measured else curve

    @staticmethod
    def figure(strain: np.ndarray, stress: np.ndarray) -> float | None:
        """Return the one figure that a run's stress and strain give, unless it ended too soon."""
        return strength(strain, stress)

    # The guide

    has_guide: ClassVar[bool] = False
    guide_judges_ranges: ClassVar[bool] = False
    """The guide is good enough to tell a user that the ranges cannot reach the measurement."""

    def guide(self, concrete: Concrete, abscissa: str) -> Output:
        """Return a run's output in milliseconds. It need only be roughly right, and mostly in its slopes."""
        raise NotImplementedError

    def toughness(self, concrete: Concrete, abscissa: str, measured: Curve) -> Toughness | None:
        """Return what a measured curve that softens shows of the concrete, without any run."""
        return None

    def softening(self, concrete: Concrete, abscissa: str, curve: Curve, strength: float) -> Softening | None:
        """Return the law of that `strength` with which a homogeneous specimen gives `curve`, if any."""
        return None

    # The measurement

    replicate_keys: ClassVar[frozenset[str]] = frozenset()
    """The dimensions in which a measured specimen may differ from its test."""
    measures: ClassVar[str] = "peak"
    """What one measured figure is. With "modulus", a lab's file is reduced to that figure too."""

    @property
    @abstractmethod
    def roles(self) -> tuple[list[str], list[str]]:
        """The ordinates and the abscissae that a lab's file may hold, best first."""

    def section(self, dimensions: Mapping[str, Any]) -> tuple[float, float] | None:
        """Return the area and the length that turn load and shortening into stress and strain, if any do."""
        return None

    def check_measured(self, specimen: Specimen) -> None:
        """Raise `InputError` for a measurement that no concrete would give in this test."""

    def replica(self, specimen: Specimen) -> Self | None:
        """Return the test at a measured specimen's own dimensions, if they change its output."""
        return None


def refuse_implausible(
    specimen: Specimen, what: str, stress: float, limits: tuple[float, float], length: float = 1.0
) -> None:
    """Catch a unit that is out by a thousand. The abscissa over `length` is about a strain."""
    low, high = limits
    if not low <= stress <= high:
        raise InputError(
            f"{specimen.name}: its peak means a {what} of {stress:.3g} MPa, outside {low:g} to {high:g} MPa. "
            "Check the unit of the load and the specimen's dimensions."
        )
    if specimen.abscissa:
        at_half = float(specimen.x[(specimen.y >= specimen.peak / 2).argmax()])
        if not 2e-6 <= at_half / length <= 0.03:
            raise InputError(
                f"{specimen.name}: the {specimen.abscissa} is {at_half:.3g} at half the peak, "
                "which no concrete of this size gives. Check its unit."
            )
