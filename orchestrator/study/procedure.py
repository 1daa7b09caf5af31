"""The keys of `[solver]` that go into a deck."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from orchestrator.study.section import Section
from orchestrator.study.units import Quantity

_APPLIES_TO = {
    "viscosity": ("static", "stabilised", "implicit"),
    "stabilisation": ("stabilised",),
    "duration": ("implicit", "explicit"),
    "mass_scaling": ("explicit",),
    "stable_increment": ("explicit",),
}


class Procedure(Section):
    procedure: Literal["static", "stabilised", "riks", "implicit", "explicit"] = "static"
    input: Literal["deck", "cae"] = "deck"
    increments: Annotated[int, Field(ge=10, le=100_000)] = 120
    frames: Annotated[int, Field(ge=1, le=1000)] = 10
    viscosity: Annotated[float, Quantity("", 0, 0.01)] | None = None
    stabilisation: Annotated[float, Quantity("", 1e-12, 0.01)] = 2e-5
    duration: Annotated[float, Quantity("s", 1e-5, 1e5)] | None = None
    mass_scaling: Annotated[float, Quantity("", 1, 1e8)] | None = None
    stable_increment: Annotated[float, Quantity("s", 1e-10, 1e-2)] | None = None

    graded: ClassVar[bool] = False
    """The increments lengthen in the tail of a curve. That is for cheap runs, and is no key."""

    @model_validator(mode="after")
    def _keys_suit_procedure(self) -> Self:
        for key, procedures in _APPLIES_TO.items():
            if key in self.model_fields_set and self.procedure not in procedures:
                raise ValueError(f"{key} has no effect unless procedure is {' or '.join(procedures)}")
        return self
