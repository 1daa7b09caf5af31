"""What all beams share. The origin is on the soffit at midspan, in the back face."""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

import numpy as np
from pydantic import model_validator

from fracture.beam import Beam
from orchestrator.models.channels import Channels, Terms, term
from orchestrator.models.meshes.geometry import Arms, Block, Body, mirrored
from orchestrator.models.meshes.grid import Grid
from orchestrator.models.meshes.include import MeshInclude
from orchestrator.models.meshes.node_sets import Nodes
from orchestrator.models.packing.mould import Mould
from orchestrator.models.rig import SLIP, Equation, Fixed, Rig, Tool, guides
from orchestrator.specimens.base import Test, refuse_implausible
from orchestrator.specimens.hinged import HINGE, SIDES, STRAIN_AT_CRACKING, Hinged
from orchestrator.study.aggregate import Aggregate
from orchestrator.study.case import Case
from orchestrator.study.meshing import Length, OptionalLength
from orchestrator.study.platens import Friction
from orchestrator.study.units import Quantity

if TYPE_CHECKING:
    from orchestrator.readers.curves import Specimen

Notch = Annotated[float, Quantity("mm", 0, 10_000)]

_PIN = Fixed("PIN_Z", (3,))


class Bent(Hinged):
    depth: Length
    span: Length
    notch: Notch
    length: OptionalLength = None
    gauge: OptionalLength = None
    knife_edges: Annotated[float, Quantity("mm", 0, 100)] = 0.0
    rollers: Annotated[float, Quantity("mm", 2, 500)] | None = None
    roller_friction: Friction = 0.0

    rig_keys: ClassVar[frozenset[str]] = Hinged.rig_keys | {"rollers", "roller_friction"}
    not_in_twin: ClassVar[frozenset[str]] = frozenset({"rollers", "roller_friction"})
    replicate_keys: ClassVar[frozenset[str]] = frozenset({"depth", "span", "thickness", "notch"})

    @property
    def between_loads(self) -> float:
        return 0.0

    @property
    def ligament(self) -> float:
        return self.depth - self.notch

    @property
    def overall_length(self) -> float:
        return self.length or self.span + self.depth / 2

    @property
    def gauge_length(self) -> float:
        """The distance over which an unnotched beam's opening is measured; zero for a notched beam."""
        return 0.0 if self.notch else self.gauge or self.between_loads or min(self.depth, self.span / 2)

    @model_validator(mode="after")
    def _check_proportions(self) -> Self:
        size = self.element_size
        if self.notch >= self.depth:
            raise ValueError(f"notch ({self.notch:g} mm) must be less than depth ({self.depth:g} mm)")
        if 0 < self.notch < self.depth / 100:
            raise ValueError(f"notch is a depth in mm, and {self.notch:g} mm is under 1 % of the beam's")
        if self.span < self.depth:
            raise ValueError(f"span ({self.span:g} mm) is less than depth ({self.depth:g} mm)")
        if self.overall_length < self.span:
            raise ValueError(f"length ({self.length:g} mm) is less than span ({self.span:g} mm)")
        if size > (coarsest := min(self.ligament / 2, self.thickness, self.span / 6)):
            raise ValueError(
                f"element_size ({size:g} mm) is too coarse for this beam; use {coarsest:g} mm or less"
            )
        if self.gauge and self.notch:
            raise ValueError("gauge is for a beam without a notch; a notch's opening is taken at its mouth")
        for key, width in ("band", self.band), ("gauge", self.gauge):
            if width and not 2 * size <= width <= 0.9 * self.span:
                raise ValueError(
                    f"{key} ({width:g} mm) must lie between two elements ({2 * size:g} mm) "
                    f"and 90 % of the span ({0.9 * self.span:g} mm)"
                )
        if self.band and self.band < self.gauge_length:
            raise ValueError(f"band ({self.band:g} mm) is narrower than gauge ({self.gauge_length:g} mm)")
        return self

    @model_validator(mode="after")
    def _rig_suits_beam(self) -> Self:
        if self.knife_edges and not self.notch:
            raise ValueError("knife_edges need a notch")
        if self.rollers is None and "roller_friction" in self.model_fields_set:
            raise ValueError("roller_friction needs rollers, which is their diameter")
        if self.rollers and self.rollers < 2 * self.element_size:
            raise ValueError(f"rollers ({self.rollers:g} mm) must be at least two elements across")
        return self

    # The mesh

    def mould(self, aggregate: Aggregate) -> Mould:
        band = self.band or self._usual_band(aggregate)
        return Mould((band, self.depth, self.thickness), open_ends=True)

    def _usual_band(self, aggregate: Aggregate) -> float:
        wanted = self._wanted_band(aggregate, self.depth, self.ligament * (0.5 if self.notch else 1))
        return max(min(wanted, 0.6 * self.span), self.gauge_length, 2 * self.element_size)

    def body(self, mould: Mould) -> Body:
        """A notch is one element wide, so that it starts one crack band."""
        band, load = mould.size[0], self.between_loads / 2
        heights = sorted({0, self.notch, self.depth})
        grid = self._grid(band, (self.gauge_length / 2, load), heights, self.notch)
        width = grid.element_size if self.mesh == "voxels" else self.element_size
        return Body(
            mould,
            grid,
            self._outline(),
            cutouts=(Block(0, width, 0, self.notch),) if self.notch else (),
            pads=self._pads(grid),
            arms=Arms((load,) * (load > band / 2) + (self.span / 2,), self.overall_length / 2),
            hinged=True,
        )

    def _outline(self) -> list[tuple[float, float]]:
        half, end = self.element_size / 2, self.overall_length / 2
        notch = [(half, self.notch), (half, self.notch / 2), (half, 0.0)]
        mouth = notch if self.notch else [(self.gauge_length / 2, 0.0)]
        top = [(x, self.depth) for x in (end, *self._lines_on_top, half)]
        return mirrored([*mouth, (self.span / 2, 0.0), (end, 0.0), *top])

    @property
    def _lines_on_top(self) -> tuple[float, ...]:
        """Where the top needs nodes, from the end inward."""
        return ()

    @abstractmethod
    def _pads(self, grid: Grid) -> tuple[Block, ...]: ...

    def node_sets(self, nodes: Nodes) -> dict[str, np.ndarray]:
        half, middle = nodes.element_size / 2, self.thickness / 2
        heights = np.unique(nodes.points[nodes.at(x=half), 1])
        heights = heights[heights > 0]
        flank = heights[np.abs(heights - self.notch / 2).round(5).argmin()]
        sets = {"HEAD": nodes.reference((0, self.depth, middle)), **self._sets_on_top(nodes)}
        for side, sign in SIDES.items():
            sets[f"SUPPORT_{side}"] = nodes.at(x=sign * self.span / 2, y=0)
            sets[f"MOUTH_{side}"] = nodes.at(x=sign * (self.gauge_length / 2 or half), y=0)
            sets[f"SUPPORT_{side}_PATCH"] = nodes.patch(sign * self.span / 2, 0, 4 * half)
            if self.notch:
                sets[f"FLANK_{side}"] = nodes.at(x=sign * half, y=flank)
        if self.notch:
            sets["NOTCH_TIP"] = nodes.at(x=(-half, half), y=self.notch)
        return sets | {"PIN_Z": nodes.closest(sets["SUPPORT_LEFT"], (-self.span / 2, 0, middle))}

    @abstractmethod
    def _sets_on_top(self, nodes: Nodes) -> dict[str, np.ndarray]: ...

    def _keys_at(self, element_size: float) -> dict[str, float]:
        rollers = {"rollers": max(self.rollers, 2 * element_size)} if self.rollers else {}
        return super()._keys_at(element_size) | rollers

    # The rig

    def _on_lines(self, *equations: Equation) -> Rig:
        return Rig((Fixed("SUPPORT_LEFT", (1, 2)), Fixed("SUPPORT_RIGHT", (2,)), _PIN), equations)

    def _on_rollers(self, radius: float, heads: tuple[Tool, ...], *equations: Equation) -> Rig:
        """Only the supports have friction. The beam is held at one end, so it has to slide under the load."""
        heads = tuple(replace(head, smooth=True) for head in heads)
        bases = tuple(
            Tool.roller(f"BASE_{side}", f"SUPPORT_{side}_PATCH", (sign * self.span / 2, -radius), radius, 1)
            for side, sign in SIDES.items()
        )
        fixed = Fixed("SUPPORT_LEFT", (1,)), _PIN, *guides(heads + bases, len(heads))
        return Rig(fixed, equations, heads + bases, self.roller_friction, SLIP * self.depth)

    @property
    def _outside_loads(self) -> float:
        """The moment between the loads is a quarter of this times the whole load."""
        return self.span - self.between_loads

    @property
    def usual_travel(self) -> float:
        turning = self._usual_opening * self._outside_loads / (4 * self.ligament)
        return float(f"{turning + self.elastic_travel:.3g}")

    def travel_to(self, abscissa: str, extent: float) -> float:
        if abscissa != "cmod":
            return extent + self.elastic_travel / 2  # Travel counts from before the sag under self-weight.
        lever = self.knife_edges + self.notch + HINGE * self.ligament
        return extent * self._outside_loads / (4 * lever) + self.elastic_travel

    @property
    def elastic_travel(self) -> float:
        """The most that bending adds to the head's travel before the beam breaks."""
        lengths = self._outside_loads * (self.span + 2 * self.between_loads)
        return STRAIN_AT_CRACKING * lengths / (6 * self.depth)

    @property
    def opening_per_travel(self) -> float:
        return 4 * self.ligament / self._outside_loads

    def natural_period(self, wave_speed: float) -> float:
        """The beam is taken as cracked half through its ligament."""
        uncracked = 2 * math.sqrt(12) * self.span**2 / (math.pi * wave_speed * self.depth)
        cracking = 5 * self.depth / self.span * (2 * self.depth / self.ligament) ** 2 / 4
        return uncracked * math.sqrt(1 + cracking)

    # The output

    @property
    def history(self) -> dict[str, tuple[str, ...]]:
        """Adding knife edges changes none of it, so needs no new run."""
        history = super().history
        for place in ("MOUTH", "FLANK") if self.notch else ("MOUTH",):
            history |= {f"{place}_LEFT": ("U1",), f"{place}_RIGHT": ("U1",)}
        return history

    def channels(self, mesh: MeshInclude) -> Channels:
        lever = self.knife_edges and self.knife_edges / mesh.positions["FLANK_LEFT"][1]
        return {"load": [term("HEAD", "RF2", -1)], "deflection": self._deflection, "cmod": self._cmod(lever)}

    @property
    @abstractmethod
    def _deflection(self) -> Terms: ...

    @property
    def plate(self) -> Beam:
        dimensions = self.depth, self.span, self.thickness, self.notch, max(self.overall_length, self.span)
        return Beam(*dimensions, self.knife_edges, self.gauge_length, self.between_loads)

    def relatives(self) -> dict[str, Test]:
        plain = {"length": None, "band": None, "gauge": None, "knife_edges": 0.0}
        lengths = self.replicate_keys - {"thickness"}
        doubled = {key: 2 * value for key in lengths if (value := getattr(self, key))}
        other = (
            {"an unnotched beam": {"notch": 0.0}}
            if self.notch
            else {"a notched beam": {"notch": self.depth / 3}}
        )
        changes: dict[str, dict[str, float]] = {"a beam twice the size": doubled, **other}
        return {label: self.model_copy(update=plain | keys) for label, keys in changes.items()}

    def remarks(self, case: Case) -> tuple[str, ...]:
        """Foresee a snap-back."""
        if case.procedure.procedure == "riks":
            return ()
        try:
            path = self._cracked(case.concrete)
        except ValueError:
            return ("At these values the beam is likely to break under its own weight.",)
        skipped = path.load[path.deflection < np.maximum.accumulate(path.deflection)]
        if not skipped.size or (jump := np.ptp(skipped) / path.load.max()) < 0.2:
            return ()
        return (
            f"At these values the beam is likely to snap back, and its load to jump by {100 * jump:.0f} % of "
            'the peak. With solver.procedure = "riks", the run follows the branch that the jump would skip.',
        )

    # The measurement

    def check_measured(self, specimen: Specimen) -> None:
        own = self._as_measured(specimen)
        stress = 1.5 * specimen.peak * own._outside_loads / (own.thickness * own.ligament**2)
        refuse_implausible(specimen, "flexural strength", stress, (0.1, 100.0), own.depth)
