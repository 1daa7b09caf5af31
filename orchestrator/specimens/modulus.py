"""The modulus of elasticity: a cylinder or a prism between frictionless platens, barely shortened."""

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from orchestrator.errors import InputError
from orchestrator.models.channels import Channels, shortened
from orchestrator.models.meshes.include import MeshInclude
from orchestrator.models.meshes.node_sets import Nodes
from orchestrator.models.packing.grading import Grading
from orchestrator.models.packing.mould import Mould
from orchestrator.models.phases import resolve
from orchestrator.models.rig import Rig, between_platens
from orchestrator.specimens.base import Test
from orchestrator.specimens.meso import MesoTest
from orchestrator.specimens.registry import register
from orchestrator.study.aggregate import Aggregate
from orchestrator.study.materials import Concrete, Outer
from orchestrator.study.meshing import Box, Meshing, OptionalLength
from orchestrator.study.units import Quantity

if TYPE_CHECKING:
    from orchestrator.readers.curves import Specimen

_STRAIN = 5e-5
"""So small that the specimen stays elastic."""
_ACROSS, _MOST_ACROSS = 4, 32
"""The fewest particles or elements across a sample, and the most elements where no test sets their size."""
_PLAUSIBLE = 1e3, 2e5


@register
class ModulusTest(MesoTest):
    """Without dimensions it is a cube of the edge `sample`, which a study derives from its aggregate."""

    model: Literal["modulus"] = "modulus"
    element_size: Annotated[float, Quantity("mm", 0.1, 200)] = 5.0
    diameter: OptionalLength = None
    height: OptionalLength = None
    size: Box | None = None
    sample: Box = (64.0, 64.0, 64.0)

    title: ClassVar[str] = "specimen for the modulus of elasticity"
    peak_name: ClassVar[str] = "Modulus"
    measures: ClassVar[str] = "modulus"
    advised_as: ClassVar[str] = "a modulus"
    guide_is_complete: ClassVar[bool] = True
    increment_share: ClassVar[float] = 0.0
    replicate_keys: ClassVar[frozenset[str]] = frozenset({"diameter", "height", "size"})

    @classmethod
    def borrowed(
        cls, given: Mapping[str, Any], aggregate: Aggregate, others: Iterator[Test]
    ) -> dict[str, Any]:
        """Mesh it as the study's first other test, so that "mortar" holds the same fine aggregate in both."""
        if "element_size" in given:
            return {"sample": _sample(aggregate)}
        keys: dict[str, Any] = {}
        keys["element_size"] = max(aggregate.sizes[0], min(_sample(aggregate)) / _MOST_ACROSS)
        if other := next(others, None):
            keys = other.model_dump(include=Meshing.model_fields.keys() - {"cored"})
        keys["sample"] = _sample(aggregate, _ACROSS * keys["element_size"])
        return keys | ({"mesh": "voxels"} if aggregate.image or given.get("cored") else {})

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.size and (self.diameter or self.height):
            raise ValueError("give a prism's size, or a cylinder's diameter and height, not both")
        if self.height and not self.diameter:
            raise ValueError("height needs a diameter. For a prism, give size = [width, height, thickness]")
        if self.travel:
            raise ValueError("travel has no effect on a modulus, which is read before anything cracks")
        if self.diameter:
            self.require_elements(3, diameter=self.diameter)
            self.require_elements(1, height=self._mould.size[1])
        else:
            self.require_elements(2, **{"size" if self.size else "sample": self._mould.narrowest})
        return self

    # The mesh

    @property
    def _mould(self) -> Mould:
        if self.diameter:
            return Mould((self.diameter, self.height or 2 * self.diameter, self.diameter), axis=1)
        return Mould(self.size or self.sample)

    def mould(self, aggregate: Aggregate) -> Mould:
        if aggregate.image and not (aggregate.voxel_size or self.size or self.diameter):
            raise InputError("aggregate.voxel_size: a modulus needs it, or the size of the scanned specimen")
        return self._mould

    def node_sets(self, nodes: Nodes) -> dict[str, np.ndarray]:
        return nodes.between_platens(*self._mould.size)

    # The rig

    def rig(self, mesh: MeshInclude) -> Rig:
        return between_platens(0.0, *self._mould.size[:2])

    @property
    def usual_travel(self) -> float:
        return _STRAIN * self._mould.size[1]

    def travel_to(self, abscissa: str, extent: float) -> float:
        return self.usual_travel

    def natural_period(self, wave_speed: float) -> float:
        return 4 * self._mould.size[1] / wave_speed

    # The output

    @property
    def abscissa(self) -> str:
        return "strain"

    def channels(self, mesh: MeshInclude) -> Channels:
        height = self._mould.size[1]
        return shortened(self._mould.volume / height, height)

    @staticmethod
    def figure(strain: np.ndarray, stress: np.ndarray) -> float | None:
        return float(stress[-1] / strain[-1]) if strain[-1] > 0 else None

    def guide(self, concrete: Concrete, abscissa: str) -> float:
        """Return the modulus of the mixture, less the aggregate that the mesh counts as mortar."""
        stones = concrete.aggregate
        if not stones.image:
            meshed = Grading.of(stones).from_size(self.smallest_stone)
            voids = stones.void_fraction * (stones.void_diameter >= self.smallest_stone)
            stones = stones.model_copy(update={"fraction": meshed, "voids": voids})
        as_meshed = concrete.model_copy(update={"aggregate": stones, "outer": Outer()})
        return resolve(as_meshed, bonded=self.bonded).outer.E

    # The measurement

    @property
    def roles(self) -> tuple[list[str], list[str]]:
        return ["stress", "load"], ["strain", "shortening"]

    def section(self, dimensions: Mapping[str, Any]) -> tuple[float, float]:
        for source in dimensions, dict(self):
            if size := source.get("size"):
                return size[0] * size[2], size[1]
            if diameter := source.get("diameter"):
                return math.pi / 4 * diameter**2, source.get("height") or 2 * diameter
        raise InputError("a load gives no modulus without the specimen's diameter or size")

    def check_measured(self, specimen: Specimen) -> None:
        low, high = _PLAUSIBLE
        if not low <= specimen.peak <= high:
            raise InputError(
                f"{specimen.name}: this means a modulus of {specimen.peak:.3g} MPa, outside {low / 1e3:g} to "
                f'{high / 1e3:g} GPa. Check the units, as in "37 GPa", and the specimen\'s dimensions.'
            )


def _sample(aggregate: Aggregate, least: float = 5) -> tuple[float, ...]:
    """Return the box of a whole scan, or a cube that is large enough for the mix."""
    if aggregate.image and aggregate.voxel_size:
        from orchestrator.models.packing.scan import Scan

        return tuple(Scan.open(aggregate, 0).size)
    return (max(least, _ACROSS * min(aggregate.sizes[-1], aggregate.sieved_at or math.inf)),) * 3
