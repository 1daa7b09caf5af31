"""New specimens at a study's answer. A prediction is a forward run, with the posterior in its bands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Self

import tomli_w

from orchestrator.campaign.assumptions import UNITS, left_open
from orchestrator.campaign.main import run_study
from orchestrator.campaign.plan import Basis
from orchestrator.campaign.standing import present_answer
from orchestrator.errors import InputError, concerning
from orchestrator.folder import OutputFolder
from orchestrator.jobs.control import Progress
from orchestrator.store.conclusion import Conclusion
from orchestrator.study.engines import ENGINES
from orchestrator.study.parameters import flattened
from orchestrator.study.study import Study, Table, merged, nested, parse_study, read_tests
from surrogate.calibration.problem import Values

_KEPT_SETTINGS = ("guide", "layouts", "scatter", "seed")


@dataclass(frozen=True)
class Forecast:
    """A study of new tests at another's answer. Its folder lies under `predictions` in the other's."""

    study: Study
    folder: OutputFolder
    basis: Basis

    @classmethod
    def of(
        cls,
        study: Study,
        folder: OutputFolder,
        path: Path,
        tests: Table | None = None,
        solver: str | None = None,
    ) -> Self:
        """The tests are read from `path`, or act as if they were. The solver defaults to the answer's."""
        tests = read_tests(path) if tests is None else tests
        conclusion = present_answer(study, folder)
        result, cautions = conclusion.result, _cautions(conclusion)
        with concerning(path):
            forward = _at_answer(study, result.values, tests, path.absolute(), solver or conclusion.solver)
        fixed = {key for test in tests.values() for key in flattened(test)}
        uncertain = {name: each for name, each in left_open(study, result).items() if name not in fixed}
        basis = Basis(frozenset(result.values), uncertain, result.mismatch, tuple(cautions))
        return cls(forward, folder.prediction(path), basis)

    def run(self, on_progress: Callable[[Progress], None] | None = None) -> dict[str, Any]:
        """Return the content of the prediction's `result.json`."""
        summary = run_study(self.study, self.folder, on_progress=on_progress, basis=self.basis)
        assert summary is not None
        return summary


def _cautions(conclusion: Conclusion) -> Iterator[str]:
    """Yield what a prediction inherits of the doubts about the answer."""
    result = conclusion.result
    if ENGINES[conclusion.solver].dry_run:
        yield "The answer is that of a dry run on the mock, so do not use this prediction."
    if result.samples is None:
        yield f"The {result.method} method gives no intervals, so the bands lack the answer's uncertainty."
    if missed := [name for name, each in result.tests.items() if each.refuted]:
        yield f"The answer did not predict the study's own test {', '.join(missed)}. Read the study's report."
    if cut := [name for name, each in result.parameters.items() if each.cut_off]:
        yield f"The study's range cuts off the interval of {', '.join(cut)}, so the bands may be too narrow."


def _at_answer(study: Study, values: Values, tests: Table, path: Path, solver: str) -> Study:
    """Return the study with the answer for its ranges and other tests, as if it were the file `path`."""
    document = {key: table for key, table in study.document.items() if key not in ("parameters", "design")}
    answer = [nested(name, value) for name, value in values.items() if name in UNITS]
    document = reduce(merged, [*answer, *_whole_paths(study)], document)
    document["tests"] = {
        name: test | {"fit": False} if isinstance(test, dict) else test for name, test in tests.items()
    }
    settings = document.get("calibration", {})
    document["calibration"] = {key: settings[key] for key in _KEPT_SETTINGS if key in settings}
    forward = parse_study(path, tomli_w.dumps(merged(document, {"solver": {"name": solver}})), None)
    for name in forward.test_names:
        if forward.case(name).test.has_placeholders:
            raise InputError(
                f"tests.{name}: to predict a deck of your own, add it to the study with fit = false."
            )
    return forward


def _whole_paths(study: Study) -> list[Table]:
    """The study's files are found from its own folder, and the tests' from theirs."""
    given = flattened(study.document)
    keys = ("aggregate.image", "host.ssh_config", "host.templates", "solver.source")
    return [
        nested(key, str(study.path.parent / Path(given[key]).expanduser())) for key in keys if key in given
    ]
