"""A block that a wedge splits from a groove and a notch in its top.

Its origin is in its base, under the notch, in the back face.
"""

import math
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from fracture.wedge import Wedge
from orchestrator.models.channels import Channels, term
from orchestrator.models.meshes.geometry import Arms, Block, Body, mirrored
from orchestrator.models.meshes.include import MeshInclude
from orchestrator.models.meshes.node_sets import Nodes
from orchestrator.models.packing.mould import Mould
from orchestrator.models.rig import Equation, Fixed, Rig, following
from orchestrator.specimens.base import Test, refuse_implausible
from orchestrator.specimens.hinged import HINGE, SIDES, STRAIN_AT_CRACKING, Hinged
from orchestrator.specimens.registry import register
from orchestrator.study.aggregate import Aggregate
from orchestrator.study.case import Case
from orchestrator.study.meshing import Length, OptionalLength
from orchestrator.study.units import Quantity

if TYPE_CHECKING:
    from orchestrator.readers.curves import Specimen

_WIDEST_BAND = 0.9


@register
class WedgeTest(Hinged):
    model: Literal["wedge"] = "wedge"
    width: Length
    height: Length
    notch: Length
    groove_width: OptionalLength = None
    groove_depth: Annotated[float, Quantity("mm", 2, 2000)] | None = None
    wedge_angle: Annotated[float, Quantity("degree", 2, 30)] = 15.0
    span: Annotated[float, Quantity("mm", 0, 10_000)] | None = None
    load_span: OptionalLength = None
    knife_edges: Annotated[float, Quantity("mm", -2000, 100)] = 0.0

    title: ClassVar[str] = "specimen in wedge splitting"
    peak_name: ClassVar[str] = "Peak splitting force"
    rig_keys: ClassVar[frozenset[str]] = Hinged.rig_keys | {"wedge_angle"}
    replicate_keys: ClassVar[frozenset[str]] = frozenset({"width", "height", "thickness", "notch"})

    @property
    def ligament(self) -> float:
        return self.height - self.notch

    @property
    def groove(self) -> tuple[float, float]:
        """Its width and its depth."""
        return self.groove_width or round(self.width / 5, 3), self.groove_depth or round(self.height / 7, 3)

    @property
    def between_supports(self) -> float:
        return self.width / 2 if self.span is None else self.span

    @property
    def between_loads(self) -> float:
        """The wedge presses down above the supports, or else on the groove's walls."""
        return self.load_span or max(self.between_supports, self.groove[0])

    @property
    def plate(self) -> Wedge:
        block = self.width, self.height, self.thickness, self.notch, *self.groove
        return Wedge(*block, self.wedge_angle, self.between_supports, self.between_loads, self.knife_edges)

    @model_validator(mode="after")
    def _check_proportions(self) -> Self:
        groove_width, groove_depth = self.groove
        if self.notch >= self.height:
            raise ValueError(f"notch ({self.notch:g} mm) must be less than height ({self.height:g} mm)")
        if self.notch <= groove_depth:
            raise ValueError(
                f"notch ({self.notch:g} mm) counts from the top, "
                f"so it must exceed groove_depth ({groove_depth:g} mm)"
            )
        if groove_width > self.width / 2:
            raise ValueError(f"groove_width ({groove_width:g} mm) is over half the width ({self.width:g} mm)")
        self.require_elements(2, ligament=self.ligament, groove_width=groove_width)
        self.require_elements(1, thickness=self.thickness)
        if self.band and not self._narrowest_band <= self.band <= _WIDEST_BAND * self.width:
            raise ValueError(
                f"band ({self.band:g} mm) must lie between the groove with an element on each side "
                f"({self._narrowest_band:g} mm) and 90 % of the width ({_WIDEST_BAND * self.width:g} mm)"
            )
        self.require_elements(6, width=self.width)
        return self

    @model_validator(mode="after")
    def _rig_suits_specimen(self) -> Self:
        groove_width, groove_depth = self.groove
        for key, distance in ("span", self.between_supports), ("load_span", self.between_loads):
            if distance > self.width:
                raise ValueError(f"{key} ({distance:g} mm) exceeds the width ({self.width:g} mm)")
        if self.between_loads < groove_width:
            raise ValueError(
                f"load_span ({self.load_span:g} mm) is less than groove_width ({groove_width:g} mm)"
            )
        if self._lever(self.ligament / 2) < self.ligament / 2:
            raise ValueError(
                f"span ({self.between_supports:g} mm) puts the supports so far outside load_span "
                f"({self.between_loads:g} mm) that the wedge's downward force holds the notch shut"
            )
        if self.knife_edges < -groove_depth:
            raise ValueError(f"knife_edges ({self.knife_edges:g} mm) lie below the floor of the groove")
        return self

    def remarks(self, case: Case) -> tuple[str, ...]:
        if not self.measured:
            return ()
        width, depth = self.groove
        taken = {"groove_width": width, "groove_depth": depth, "span": self.between_supports}
        assumed = [f"{key} = {value:.3g}" for key, value in taken.items() if getattr(self, key) is None]
        return (
            "The measured load is taken as the splitting force. "
            f"That is {1 / (2 * self.plate.slope):.4g} times the press's.",
            *[f"This takes {', '.join(assumed)} mm. If the lab's were others, give them."] * bool(assumed),
        )

    # The mesh

    @property
    def _narrowest_band(self) -> float:
        return self.groove[0] + 2 * self.element_size

    def mould(self, aggregate: Aggregate) -> Mould:
        return Mould((self.band or self._usual_band(aggregate), self.height, self.thickness), open_ends=True)

    def _usual_band(self, aggregate: Aggregate) -> float:
        """It never ends close by a support or a load, which would leave a sliver."""
        band = max(self._wanted_band(aggregate, self.height, self.ligament / 2), self._narrowest_band)
        for distance in sorted({self.between_supports, self.between_loads}):
            if abs(band - distance) < self.element_size and distance >= self._narrowest_band:
                band = distance
        return min(band, _WIDEST_BAND * self.width)

    def _support(self, element_size: float) -> float:
        """A single support holds both edges of the middle column, so that it lets the column open."""
        return (
            self.between_supports / 2 if self.between_supports > 2 * self.element_size else element_size / 2
        )

    def body(self, mould: Mould) -> Body:
        """The concrete beside the groove stays elastic, as does a row over each support."""
        band, top, end = mould.size[0], self.height, self.width / 2
        wall, floor, axle = self.groove[0] / 2, top - self.groove[1], top - self.groove[1] / 2
        seat, support = self.between_loads / 2, self._support(0)
        grid = self._grid(band, (wall, seat, support), [0, self.ligament, floor, axle, top], 0)
        width = grid.element_size if self.mesh == "voxels" else self.element_size
        base = [(self._support(width), 0.0), (end, 0.0)]
        groove = [(wall, top), (wall, axle), (wall, floor), (width / 2, floor), (width / 2, self.ligament)]
        feet = [Block.around(sign * support, 0, width) for sign in SIDES.values() if support]
        return Body(
            mould,
            grid,
            mirrored([*base, (end, top), (seat, top), *groove]),
            cutouts=(Block(0, 2 * wall, floor, top), Block(0, width, self.ligament, floor)),
            pads=(Block(0, self.width, floor, top), *feet),
            arms=Arms(tuple(sorted(x for x in {seat, support, end} if x > band / 2)), end),
            hinged=True,
        )

    def node_sets(self, nodes: Nodes) -> dict[str, np.ndarray]:
        (groove_width, groove_depth), top, middle = self.groove, self.height, self.thickness / 2
        half, support = nodes.element_size / 2, self._support(nodes.element_size)
        sets = {"HEAD": nodes.reference((0, top, middle))}
        for side, sign in SIDES.items():
            wall, seat = sign * groove_width / 2, sign * self.between_loads / 2
            sets[f"AXLE_{side}"] = nodes.reference((wall, top - groove_depth / 2, middle))
            sets[f"WALL_{side}"] = nodes.at(x=wall, y=top - groove_depth / 2)
            sets[f"SEAT_{side}"] = sets[f"WALL_{side}"] if seat == wall else nodes.at(x=seat, y=top)
            sets[f"MOUTH_{side}"] = nodes.at(x=wall, y=top)
            sets[f"FLANK_{side}"] = nodes.at(x=wall, y=top - groove_depth)
            sets[f"SUPPORT_{side}"] = nodes.at(x=sign * support, y=0)
        return sets | {
            "NOTCH_TIP": nodes.at(x=(-half, half), y=self.ligament),
            "PIN_Z": nodes.closest(sets["SUPPORT_LEFT"], (-support, 0, middle)),
        }

    # The rig

    def rig(self, mesh: MeshInclude) -> Rig:
        """Each wall moves out by the wedge's slope times the wedge's travel past that wall's axle."""
        equations: list[Equation] = []
        for side, sign in SIDES.items():
            axle, slope = f"AXLE_{side}", sign * self.plate.slope
            equations.append(following(f"SEAT_{side}", axle))
            equations.append(((f"WALL_{side}", 1, 1.0), (axle, 2, -slope), ("HEAD", 2, slope)))
        supports = (Fixed(f"SUPPORT_{side}", (2,)) for side in SIDES)
        return Rig((*supports, Fixed("PIN_Z", (3,))), tuple(equations))

    def _lever(self, y: float) -> float:
        """Return the moment of a unit splitting force about the height `y` of the ligament."""
        downward = self.plate.slope * (self.between_loads - self.between_supports) / 2
        return self.height - self.groove[1] / 2 - y + downward

    def _travel(self, turn: float) -> float:
        """Return the travel that turns the halves through this angle, once they have cracked."""
        return (turn * self._lever(0) + 2 * STRAIN_AT_CRACKING * self.height) / (2 * self.plate.slope)

    @property
    def elastic_travel(self) -> float:
        return self._travel(0)

    @property
    def usual_travel(self) -> float:
        return float(f"{self._travel(self._usual_opening / self.ligament):.3g}")

    def travel_to(self, abscissa: str, extent: float) -> float:
        if abscissa != "cmod":
            return extent + self.elastic_travel / 2  # Travel counts from before self-weight acts.
        return self._travel(extent / (self.knife_edges + self.notch + HINGE * self.ligament))

    @property
    def opening_per_travel(self) -> float:
        return 2 * self.plate.slope * self.ligament / self._lever(0)

    def natural_period(self, wave_speed: float) -> float:
        """The halves rock on half the ligament, which opens by 13 (height / ligament)² F / (E B)."""
        compliance = 13 * (2 * self.height / self.ligament) ** 2
        inertia = self.width * (self.height**2 + self.width**2 / 4) / (12 * self.height)
        return 2 * math.pi * math.sqrt(compliance * inertia) / wave_speed

    # The output

    @property
    def history(self) -> dict[str, tuple[str, ...]]:
        return super().history | {
            f"{place}_{side}": ("U1",) for place in ("MOUTH", "FLANK") for side in SIDES
        }

    def channels(self, mesh: MeshInclude) -> Channels:
        return {
            "load": [term("HEAD", "RF2", -1 / (2 * self.plate.slope))],
            "deflection": [term("HEAD", "U2", -1)],
            "cmod": self._cmod(self.knife_edges / self.groove[1]),
        }

    def relatives(self) -> dict[str, Test]:
        keys = "width", "height", "notch", "groove_width", "groove_depth", "span", "load_span"
        doubled = {key: 2 * value for key in keys if (value := getattr(self, key)) is not None}
        return {"a wedge specimen twice the size": self.model_copy(update=doubled | {"band": None})}

    # The measurement

    def check_measured(self, specimen: Specimen) -> None:
        ligament = (own := self._as_measured(specimen)).ligament
        stress = specimen.peak / (own.thickness * ligament) * (1 + 6 * self._lever(ligament / 2) / ligament)
        refuse_implausible(specimen, "nominal strength", stress, (0.1, 100.0), own.height)
