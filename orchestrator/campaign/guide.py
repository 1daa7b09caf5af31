"""A test and its guide as a target of the calibration."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from orchestrator.errors import InputError, concerning
from orchestrator.readers.curves import Specimen
from orchestrator.study.case import Case
from orchestrator.study.study import Study
from surrogate import curves
from surrogate.calibration.problem import Target, Values
from surrogate.curves import Output


def targets(study: Study, specimens: Mapping[str, Sequence[Specimen]]) -> dict[str, Target]:
    return {name: target(study, name, specimens[name]) for name in study.test_names}


def target(study: Study, name: str, specimens: Sequence[Specimen]) -> Target:
    case = study.case(name)
    abscissa = next((each.abscissa for each in specimens if each.abscissa), case.test.abscissa)
    guided = study.calibration.guide and case.test.has_guide
    return Target(
        [at_nominal_size(case, specimen) for specimen in specimens],
        case.test.fit,
        partial(_guide, study, name, abscissa) if guided else None,
        errors=[specimen.errors for specimen in specimens],
        guide_is_complete=case.test.guide_is_complete,
    )


def _guide(study: Study, name: str, abscissa: str, values: Values) -> Output:
    try:
        case = study.case(name, values)
    except InputError as error:
        raise ValueError(str(error)) from None
    return case.test.guide(case.concrete, abscissa)


def at_nominal_size(case: Case, specimen: Specimen) -> Output:
    """Return what a specimen of the test's own dimensions would have shown, so that one run serves all.

    The guide is run at both sizes. Its peaks give the factor on the load, and the abscissae at which
    it passes equal shares of its peak give the stretch.
    """
    test = case.test
    with concerning(f"tests.{case.name}.measured"):
        own = test.replica(specimen) if specimen.dimensions else None
    if own is None:
        return specimen.output
    actual, nominal = (each.guide(case.concrete, specimen.abscissa or test.abscissa) for each in (own, test))
    factor = curves.peak(nominal) / curves.peak(actual)
    if specimen.abscissa is None:
        return factor * specimen.peak
    assert isinstance(actual, tuple) and isinstance(nominal, tuple)
    before, after = (
        np.array([curves.crossing(curve, 0.7), curves.crossing(curve, 0.5, falling=True)])
        for curve in (actual, nominal)
    )
    return specimen.x * np.interp(specimen.x, before, after / before), factor * specimen.y
