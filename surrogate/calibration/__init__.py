"""Calibration by ask and tell: `create` gives a method, which proposes points and learns their outputs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surrogate.calibration.method import Method
    from surrogate.calibration.problem import Guide, Target
    from surrogate.calibration.result import Result


def create(
    method: str, bounds: Mapping[str, tuple[float, float]], targets: Mapping[str, Target], **settings: Any
) -> Method:
    """Return the named method, or a parameter study if no target has a measurement to fit.

    Where the targets have twins, "adaptive" searches on those, and fits the mean if `layouts` exceeds one.
    `settings` are the fields of `problem.Settings`.
    """
    from surrogate.calibration.adaptive import Adaptive
    from surrogate.calibration.confirmed import Confirmed
    from surrogate.calibration.ensemble.method import Ensemble
    from surrogate.calibration.problem import Settings
    from surrogate.calibration.survey import Survey
    from surrogate.calibration.svr_hgwo import SvrHgwo

    methods: dict[str, type[Method]] = {Adaptive.name: Adaptive, SvrHgwo.name: SvrHgwo}
    if method not in methods:
        raise ValueError(f'unknown method "{method}". Choose from: {", ".join(methods)}.')
    chosen, given = methods[method], Settings(**settings)
    fitted = [target for target in targets.values() if target.fitted]
    adaptive = chosen is Adaptive and bool(fitted)
    averaged = given.layouts > 1 and all(target.twin for target in targets.values())
    if ((adaptive or not bounds) and averaged) or given.has_posterior:
        return Ensemble(bounds, targets, given)
    if adaptive and all(target.twin for target in fitted):
        return Confirmed(bounds, targets, given)
    return (chosen if fitted else Survey)(bounds, targets, given)


def calibrate(
    simulate: Callable[[dict[str, float]], Any],
    bounds: Mapping[str, tuple[float, float]],
    measured: Any,
    method: str = "adaptive",
    max_runs: int | None = None,
    seed: int | None = None,
    *,
    guide: Guide | None = None,
    **settings: Any,
) -> Result:
    """Find the values within `bounds` at which `simulate` reproduces `measured`.

    `simulate` takes a mapping of names to values and returns a curve `(x, load)`, as `measured` is, or a
    number. A run that returns neither, or raises an exception, has failed, and its neighbourhood is avoided;
    a curve is used up to its first value that is not finite. `guide` is a cheap, rough `simulate`.
    """
    from surrogate.calibration.problem import NothingToFit, Target
    from surrogate.curves import as_output, finite_part

    targets = {"curve": Target([measured], guide=guide)}
    calibration = create(method, bounds, targets, max_runs=max_runs, seed=seed or 0, **settings)
    failure = None
    while points := calibration.ask():
        for point in points:
            try:
                given = simulate(dict(point.values))
                output = None if given is None else finite_part(given)
                outputs = None if output is None else {"curve": as_output(output)}
            except Exception as error:
                outputs, failure = None, error
            calibration.tell(point, outputs)
    if failure is None:
        return calibration.result()
    try:
        result = calibration.result()
    except NothingToFit as error:
        raise NothingToFit(f"{error}; the last failure was {failure!r}") from failure
    return replace(result, cautions=(*result.cautions, f"Some runs failed, the last with {failure!r}."))
