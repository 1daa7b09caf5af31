"""What a finished campaign found, with all that its report shows."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from orchestrator.models.card import Figure, WholeConcrete
from orchestrator.models.drawing import Drawing
from orchestrator.readers.curves import Specimen
from orchestrator.store.records import decode
from orchestrator.study.measurement import UNITS
from orchestrator.study.parameters import Parameter
from surrogate.calibration.result import Result

Origin = Literal["fitted", "varied", "stated", "assumed"]


@dataclass(frozen=True)
class MaterialValue:
    """A value that is "varied" in a parameter study is given at the middle of its range."""

    value: float | str
    unit: str
    origin: Origin


@dataclass(frozen=True)
class TestFindings:
    """`abscissa` and `ordinate` name the channels of its curve, and `answer` its run at the answer.

    `facts` describe the model, as labelled lines. `pictures` are arrays of a cut through the specimen.
    """

    model: str
    abscissa: str
    ordinate: str
    specimens: list[Specimen]
    answer: str | None
    facts: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    pictures: dict[str, np.ndarray] = field(default_factory=dict)
    peak_name: str = ""
    twin: str | None = None
    """The cheap run of the answer's layout."""
    voxels: dict[str, float | None] = field(default_factory=dict)
    """The element size of each fidelity's runs, or None where they have the test's own mesh."""
    peaks: dict[str, float] | None = None
    """The peak, or the test's one figure, of each run on the study's solver. Older files have None."""
    materials: dict[str, MaterialValue] = field(default_factory=dict)
    toughness: dict[str, Figure] = field(default_factory=dict)
    drawing: Drawing | None = None
    press_gain: float = 1.0
    """The factor by which the model's stress and strain were converted to a steel press's."""

    @property
    def unit(self) -> str:
        """That of its peak."""
        return UNITS[self.ordinate]


@dataclass(frozen=True)
class Conclusion:
    """`cautions` are the campaign's own, on failed and doubtful runs; the method's are in `result`."""

    __pydantic_config__: ClassVar = ConfigDict(arbitrary_types_allowed=True)

    title: str
    solver: str
    solver_version: str
    parameters: dict[str, Parameter]
    tests: dict[str, TestFindings]
    result: Result
    cautions: tuple[str, ...]
    material: str
    concrete: WholeConcrete | None = None
    is_prediction: bool = False

    @classmethod
    def decoded(cls, text: str) -> Self:
        return TypeAdapter(cls).validate_python(decode(text))
