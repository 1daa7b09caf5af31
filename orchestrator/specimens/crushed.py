"""What all upright specimens share that are crushed between platens."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from fracture import cube
from fracture.beam import first_passage
from orchestrator.models.channels import Channels, shortened
from orchestrator.models.meshes.include import MeshInclude
from orchestrator.models.meshes.node_sets import Nodes
from orchestrator.models.phases import resolve
from orchestrator.models.rig import Rig, between_platens
from orchestrator.specimens.base import refuse_implausible
from orchestrator.specimens.meso import MesoTest
from orchestrator.study.materials import Concrete
from orchestrator.study.platens import Platens, friction_of
from surrogate.curves import Curve

if TYPE_CHECKING:
    from orchestrator.readers.curves import Specimen

SLENDER = 1.75
"""Height over width, from which the platens' grip no longer matters to the strength."""
_STRAIN_PAST_PEAK = 0.006
_OVERCONFINING = 0.1
_FLATTEST = 0.94


class Crushed(MesoTest):
    platens: Platens = "frictionless"

    rig_keys: ClassVar[frozenset[str]] = MesoTest.rig_keys | {"platens"}
    is_round: ClassVar[bool] = False
    effort: ClassVar[float] = 4.0

    @property
    @abstractmethod
    def box(self) -> tuple[float, float, float]:
        """Its width, height and thickness."""

    @abstractmethod
    def section(self, dimensions: Mapping[str, Any]) -> tuple[float, float]: ...

    @model_validator(mode="after")
    def _steel_suits_shape(self) -> Self:
        width, height, thickness = self.box
        if self.platens == "steel" and height < _FLATTEST * min(width, thickness):
            raise ValueError('platens = "steel" needs a specimen that is as high as it is wide, or higher')
        return self

    # The mesh

    def node_sets(self, nodes: Nodes) -> dict[str, np.ndarray]:
        return nodes.between_platens(*self.box)

    # The rig

    def rig(self, mesh: MeshInclude) -> Rig:
        return between_platens(friction_of(self.platens), *self.box[:2])

    def cautions(self, name: str) -> tuple[str, ...]:
        width, height, _ = self.box
        if not self.measured or friction_of(self.platens) < _OVERCONFINING or height >= SLENDER * width:
            return ()
        return (
            f'The platens of "{name}" confine this model far more than a real specimen is confined. If it '
            'was tested in an ordinary press, fc will be too low: take platens = "steel".',
        )

    @property
    def usual_travel(self) -> float:
        return _STRAIN_PAST_PEAK * self.box[1]

    def travel_to(self, abscissa: str, extent: float) -> float:
        return extent * (self.box[1] if abscissa == "strain" else 1)

    def natural_period(self, wave_speed: float) -> float:
        return 4 * self.box[1] / wave_speed

    # The output

    @property
    def abscissa(self) -> str:
        return "strain"

    def channels(self, mesh: MeshInclude) -> Channels:
        return shortened(*(each / self.press_gain(mesh.fractions) for each in self.section({})))

    def press_gain(self, fractions: Mapping[str, float]) -> float:
        """Friction strengthens the model far more than real concrete, so "steel" is a conversion."""
        width, height, thickness = self.box
        if self.platens != "steel":
            return 1.0
        aggregate = fractions.get("AGGREGATE", 0) + fractions.get("OLD_MORTAR", 0)
        return cube.press_gain(height / min(width, thickness), self.is_round, aggregate)

    def guide(self, concrete: Concrete, abscissa: str) -> Curve:
        """Return the curve of a prism of the mortar, with rules of thumb for stones, pores and platens."""
        phases, stones = resolve(concrete, bonded=self.bonded), concrete.aggregate
        law = concrete.mortar.compression_law
        width, height, _ = self.box
        inelastic, stress = law.polyline(concrete.mortar.crushing_energy, self.element_size)
        bond = 1.0 if self.bonded else phases.itz.strength / phases.mortar.ft
        rock = stones.cracking.fc / law.fc if stones.cracking else np.inf
        ratio = cube.strength_ratio(stones.fraction, stones.void_fraction, bond, rock)
        confined = cube.restraint(friction_of(self.platens), width, height)
        path = cube.compression(
            phases.outer.E, inelastic, ratio * stress, self.element_size / height, stones.fraction, confined
        )
        strain, positions = first_passage(path[0])
        gain = self.press_gain({})
        return gain * strain, gain * np.interp(positions, np.arange(len(path[1])), path[1])

    # The measurement

    @property
    def roles(self) -> tuple[list[str], list[str]]:
        return ["stress", "load"], ["strain", "shortening"]

    def check_measured(self, specimen: Specimen) -> None:
        refuse_implausible(specimen, "strength", specimen.peak, (1.0, 400.0))
