"""The cheap twins of a study's tests: static, without rollers, coarse, and on the built-in solver.

How many runs they get follows from the meshes and from no clock, so any machine plans the same campaign.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from orchestrator.errors import InputError
from orchestrator.specimens.base import Test
from orchestrator.study.case import Case
from orchestrator.study.engines import Builtin, Engine
from orchestrator.study.execution import Host, Solver
from orchestrator.study.study import Study
from surrogate.calibration.problem import Fidelity, Twin

_WORTH_COARSENING = 1.2
_FINER = 1.5
_BUDGET = 7200.0
"""CPU seconds that the cheap runs may always take. They may also take what they save, this many dear runs:"""
_RUNS_SAVED = 8
_ABAQUS_OVER_BUILTIN = 20
_LAYOUTS_PER_SPECIMEN, _LAYOUTS, _FEWEST_LAYOUTS = 8, (16, 32), 8
_OTHER_RUNS, _FINE_RUNS = 13, 3
"""Beside the layouts and the slopes: those that approach and settle, and those on the finer mesh."""
_INTOLERABLE = 3
LONGEST_RUN = 1800.0
"""Seconds. A mesh that takes longer may not fit into a workstation's memory."""


def cpu_seconds(elements: float, effort: float = 1.0) -> float:
    """Return about what the built-in solver takes for a mesh, with its start."""
    return 0.5 + effort * (elements / 1500) ** 1.3


class _CheapSolver(Solver):
    graded: ClassVar[bool] = True


@dataclass(frozen=True)
class Meshes:
    """A test's element sizes, by fidelity, and what a run takes on each. None is the test's own mesh."""

    twin: Twin
    sizes: Mapping[Fidelity, float | None]
    seconds: Mapping[Fidelity, float]

    @classmethod
    def of(cls, case: Case, includes: Path) -> Self:
        test, aggregate = case.test, case.concrete.aggregate
        sizes: dict[Fidelity, float | None] = {"study": None, "guide": None}
        coarser = False
        if own := test.mesh_size:
            coarsest = test.coarsest_element_size(aggregate)
            coarser = coarsest > _WORTH_COARSENING * own or not test.is_of_voxels
            sizes |= {"guide": coarsest, "fine": None} if coarser else {"fine": round(own / _FINER, 2)}
        seconds = {}
        for fidelity, size in sizes.items():
            with suppress(InputError, ValueError):  # A mesh may be past a limit, or too coarse for the rig.
                seconds[fidelity] = cpu_seconds(test.twin(size).elements(case, includes), test.effort)
        if "guide" not in seconds:
            return cls(Twin(), {"guide": None}, {"guide": seconds["study"], "study": seconds["study"]})
        return cls(Twin(coarser, "fine" in seconds), sizes, seconds)

    def dear_seconds(self, engine: Engine) -> float:
        return self.seconds["study"] * (_ABAQUS_OVER_BUILTIN if engine.licensed else 1)


@dataclass(frozen=True)
class Twins:
    """`layouts` is the size of the ensemble. `remark` says what was cut down, and is empty if nothing was."""

    meshes: Mapping[str, Meshes]
    layouts: int
    solver: Solver
    host: Host
    remark: str = ""

    @classmethod
    def of(
        cls, study: Study, includes: Path, engine: Engine, specimens: int, slopes: int, random: bool
    ) -> Self:
        """Plan for tests that have at most so many `specimens`, and so many runs for `slopes`."""
        meshes = {name: Meshes.of(study.case(name), includes) for name in study.test_names}
        dear = sum(each.dear_seconds(engine) for each in meshes.values())
        budget, cuts = max(_BUDGET, _RUNS_SAVED * dear), []
        for name, each in meshes.items():
            if each.twin.fine and _FINE_RUNS * each.seconds["fine"] > budget / (3 * len(meshes)):
                meshes[name] = replace(each, twin=replace(each.twin, fine=False))
                if not each.twin.coarser:
                    cuts.append(f'"{name}" has no second mesh, so the intervals lack the error of its mesh')
        wanted = layouts = min(max(_LAYOUTS_PER_SPECIMEN * specimens, _LAYOUTS[0]), _LAYOUTS[1])
        if not random or study.calibration.layouts:
            return cls(meshes, (random and study.calibration.layouts) or 1, *_place(study), _remark(cuts))
        affordable = int(budget / sum(each.seconds["guide"] for each in meshes.values()))
        others = slopes + _OTHER_RUNS if slopes else 0
        if _INTOLERABLE * affordable < others + _FEWEST_LAYOUTS:
            layouts, cuts = 1, ["only the study's own layout is solved, so the answer depends on it"]
        elif affordable < others + wanted:
            layouts = max(affordable - others, _FEWEST_LAYOUTS)
            cuts.append(f"the mean is of {layouts} layouts and not {wanted}")
        return cls(meshes, layouts, *_place(study), _remark(cuts))

    @property
    def too_large(self) -> bool:
        return any(each.seconds["guide"] > LONGEST_RUN for each in self.meshes.values())

    def applied(self, case: Case, fidelity: Fidelity) -> Case:
        test: Test = case.test.twin(self.meshes[case.name].sizes[fidelity])
        return replace(case, test=test, procedure=self.solver)

    def seconds(self, test: str, slopes: int) -> dict[Fidelity, float]:
        """Return about the CPU time that all of a test's cheap runs take, by fidelity."""
        meshes = self.meshes[test]
        runs: dict[Fidelity, int] = {"guide": self.layouts + (slopes + _OTHER_RUNS if slopes else 0)}
        if meshes.twin.fine and self.layouts > 1 and (slopes or meshes.twin.coarser):
            runs["fine"] = _FINE_RUNS + meshes.twin.coarser
        return {fidelity: count * meshes.seconds[fidelity] for fidelity, count in runs.items()}


def _place(study: Study) -> tuple[Solver, Host]:
    """The twins run on this machine, within its budgets. They keep no fields to speak of.

    Their number of frames is never the study's, so that no cheap run has the name of a dear one.
    """
    solver, host = study.solver, study.host
    kept: dict[str, Any] = {}
    if solver.procedure == "static":
        kept = {"viscosity": solver.viscosity, "increments": min(solver.increments, Solver().increments)}
    here = not host.ssh and host.scheduler == "none"
    budgets = {"cores": host.cores, "max_jobs": host.max_jobs} if here else {}
    return _CheapSolver(name=Builtin.name, frames=1 + (solver.frames == 1), **kept), Host(**budgets)


def _remark(cuts: list[str]) -> str:
    if not cuts:
        return ""
    return (
        f"The cheap runs would cost more than they save, and are cut down: {'; '.join(cuts)}. "
        "A coarser element_size or calibration.layouts would change that."
    )
