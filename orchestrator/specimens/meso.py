"""A test whose specimen mesofit packs, meshes and loads.

A subclass describes its body, rig and gauges as data, and the meshers and templates do the rest. They are
imported on first use, since reading a study needs neither SciPy nor Jinja.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

import numpy as np

from orchestrator.models.channels import Channels
from orchestrator.models.drawing import Drawing
from orchestrator.models.meshes.geometry import Geometry
from orchestrator.models.meshes.include import MeshInclude, mesh_include
from orchestrator.models.packing.grading import Grading
from orchestrator.models.rig import Rig
from orchestrator.specimens.base import Test
from orchestrator.study.aggregate import Aggregate
from orchestrator.study.case import Case
from orchestrator.study.materials import Concrete
from orchestrator.study.units import Quantity

if TYPE_CHECKING:
    from orchestrator.jobs.job import JobInput
    from orchestrator.models.describe import Description

_LADDER = 1.5
_COARSER = 1.15 ** np.arange(40)
_VOXELS_ACROSS = 1.6
"""Across the smallest particle. With fewer, the aggregate's surface and the peak load begin to drift."""
_FEWEST_VOXELS = 1000


class MesoTest(Test, Geometry):
    travel: Annotated[float, Quantity("mm", 0.001, 100)] | None = None

    title: ClassVar[str]
    """Follows "Mesoscale concrete" in a deck's heading."""
    rig_keys: ClassVar[frozenset[str]] = frozenset({"measured", "fit", "travel"})
    not_in_twin: ClassVar[frozenset[str]] = frozenset()
    """Keys that cost the cheap runs more than they change."""
    has_guide: ClassVar[bool] = True
    increment_share: ClassVar[float] = 1.0
    """How much of `solver.increments` its `usual_travel` needs."""

    @abstractmethod
    def rig(self, mesh: MeshInclude) -> Rig: ...

    @abstractmethod
    def channels(self, mesh: MeshInclude) -> Channels:
        """Make each channel of the curve from the `history`. They count from the start of loading."""

    @property
    def history(self) -> dict[str, tuple[str, ...]]:
        """The variables to record, by node set."""
        return {"HEAD": ("U2", "RF2")}

    @property
    def weighed(self) -> bool:
        """Self-weight acts, in a step before the loading."""
        return False

    @property
    @abstractmethod
    def usual_travel(self) -> float:
        """The head's, for usual concretes. It follows from geometry, so measured data rename no runs."""

    @abstractmethod
    def travel_to(self, abscissa: str, extent: float) -> float:
        """Return a travel at which `abscissa` has surely reached `extent`."""

    @property
    def elastic_travel(self) -> float | None:
        """The most that the specimen deforms before it breaks, if a long and smooth tail follows."""
        return None

    @property
    def opening_per_travel(self) -> float:
        """How fast the crack opens, which sets the viscosity."""
        return 1.0

    @abstractmethod
    def natural_period(self, wave_speed: float) -> float:
        """Return the longest, which sets the duration of an explicit step."""

    def remarks(self, case: Case) -> tuple[str, ...]:
        """Say what to expect of a run at these values."""
        return ()

    @property
    def head_travel(self) -> float:
        return self.travel or self.usual_travel

    def travel_in(self, concrete: Concrete, mesh: MeshInclude) -> float:
        """Return the travel of one run. A test that ends soon after its peak may suit it to the concrete."""
        return self.head_travel

    def covering(self, abscissa: str, extent: float) -> Self:
        """The travel rises in steps of a half, so that like measurements share their runs."""
        needed, travel = self.travel_to(abscissa, extent), self.head_travel
        if needed <= travel:
            return self
        steps = math.ceil(math.log(needed / travel, _LADDER))
        return self.model_copy(update={"travel": travel * _LADDER**steps})

    def job(self, case: Case, includes: Path) -> JobInput:
        from orchestrator.models.analysis import Analysis

        return Analysis.of(self, case, includes).job()

    def card(self, case: Case, includes: Path) -> str:
        from orchestrator.models.analysis import Analysis

        return Analysis.of(self, case, includes).card(case.concrete)

    def description(self, case: Case, includes: Path) -> Description:
        from orchestrator.models.analysis import Analysis
        from orchestrator.models.describe import Description
        from orchestrator.models.meshes.estimate import estimate

        remarks = estimate(self, case.concrete.aggregate).remarks
        return Description.of(Analysis.of(self, case, includes), remarks + self.remarks(case))

    def drawing(self, case: Case, includes: Path) -> Drawing:
        aggregate = case.concrete.aggregate
        mesh = mesh_include(self, aggregate, includes)
        return Drawing.of(self.body(self.mould(aggregate)), self.rig(mesh), self.channels(mesh), mesh)

    def has_packed_aggregate(self, aggregate: Aggregate, includes: Path) -> bool:
        return not aggregate.image and "AGGREGATE" in mesh_include(self, aggregate, includes).solids

    def folded(self, aggregate: Aggregate) -> float | None:
        if aggregate.image:
            return None
        grading = Grading.of(aggregate)
        meshed = grading.from_size(self.smallest_stone)
        return (grading.fraction - meshed) / (1 - meshed - aggregate.void_fraction)

    @property
    def mesh_size(self) -> float:
        return self.element_size

    @property
    def is_of_voxels(self) -> bool:
        return self.mesh == "voxels"

    @property
    def has_interfaces(self) -> bool:
        return self.cohesive != "none"

    def coarsest_element_size(self, aggregate: Aggregate) -> float:
        """A mesh that folds some particles into the mortar must go on folding just those."""
        if aggregate.image:
            return self.element_size
        smallest = min(aggregate.sizes[0], aggregate.void_diameter if aggregate.void_fraction else math.inf)
        if aggregate.fraction and smallest < self.smallest_stone:
            return self.smallest_stone
        by_count = math.cbrt(self.mould(aggregate).volume / _FEWEST_VOXELS)
        return max(self.element_size, round(min(smallest / _VOXELS_ACROSS, by_count), 2))

    def twin(self, element_size: float | None) -> Self:
        kept = (self.model_fields_set | {"travel"}) - self.not_in_twin
        keys = {key: getattr(self, key) for key in kept} | {"measured": None}
        return self.model_validate(
            keys | ({"element_size": element_size, "mesh": "voxels"} if element_size else {})
        )

    def coarsened(self) -> Iterator[MesoTest]:
        """First come those of the test's own kind of mesh, and then plain voxels."""
        for mesh in {}, {"mesh": "voxels", "cohesive": "interfaces"}:
            for size in (self.element_size * _COARSER).round(1).tolist():
                with suppress(ValueError):
                    yield self.changed(**self._keys_at(size), **mesh, measured=None, cored=False)

    def _keys_at(self, element_size: float) -> dict[str, float]:
        return {"element_size": element_size}

    def elements(self, case: Case, includes: Path) -> int:
        from orchestrator.models.meshes.estimate import estimate

        counts = estimate(self, case.concrete.aggregate)
        return counts.solids if self.is_of_voxels else counts.nodes

    def picture(self, aggregate: Aggregate) -> dict[str, np.ndarray]:
        from orchestrator.models.meshes.specimens import phase_slice

        return phase_slice(self, aggregate)
