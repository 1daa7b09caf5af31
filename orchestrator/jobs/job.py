"""What goes to the job manager, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from orchestrator.jobs.origins import Origin

CANCELLED = "cancelled"

SHARED_FOLDER = "includes"
"""Lies beside the job folders, so a deck reaches its mesh as ``../includes/NAME``."""


class LastStep(NamedTuple):
    """The step that gives the curve: the total time at which it starts, and its period, or 0 if unknown."""

    origin: float = 0.0
    period: float = 0.0
    explicit: bool = False


@dataclass(frozen=True)
class JobInput:
    """A rendered run. Each include lies in the shared folder, under a name that hashes its content."""

    text: str
    includes: tuple[Path, ...]
    extraction: Mapping[str, Any]
    kind: Literal["deck", "cae"] = "deck"
    last_step: LastStep = field(default_factory=LastStep)
    doubts: tuple[str, ...] = ()
    """Reasons to doubt its curve that are known before it is solved."""
    origins: Mapping[str, Origin] = field(default_factory=dict)  # by file, for a model of the user's own
    memory: float = 0.0
    """An estimate for Abaqus in MB, or 0 if there is none."""


@dataclass(frozen=True)
class Outcome:
    """What became of a job. A failed job has no channels."""

    name: str
    state: Literal["completed", "partial", "failed"]
    channels: Mapping[str, list[float]] = field(default_factory=dict)
    cause: str | None = None
    evidence: str = ""
    solver_version: str = ""
    seconds: Mapping[str, float] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
