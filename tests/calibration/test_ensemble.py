"""The fit of a mean over layouts, on a closed-form beam whose layouts scatter by known amounts."""

import numpy as np
import pytest
from scipy.stats import norm

from surrogate.calibration import create
from surrogate.calibration.problem import Assumption, Candidate, NothingToFit, Target, Twin
from tests.calibration.toy_beam import BOUNDS, TRUTH, beam, drive, finished, rough_beam, width, worst_error

SPECIMENS = [beam(TRUTH, layout=layout) for layout in range(1001, 1013)]


def ensemble(measured=SPECIMENS, bounds=BOUNDS, twin=None, others=(), **settings):
    targets = {"beam": Target(measured, guide=rough_beam, twin=twin or Twin()), **dict(others)}
    return create("adaptive", bounds, targets, **{"layouts": 24, "layout_scatter": 0.05} | settings)


def solver(**changed):
    """The study's own layout is an odd one. A fidelity that is `changed` multiplies values by factors."""

    def solve(point):
        factors = changed.get(point.fidelity, {}) | ({} if point.layout else {"ft": 1.25})
        values = {name: value * factors.get(name, 1) for name, value in point.values.items()}
        outputs = {
            "beam": beam(values, layout=point.layout),
            "large": beam(values, layout=point.layout, size=2),
        }
        return {name: outputs[name] for name in point.tests or ["beam"]}

    return solve


def dear(told):
    return [point for point, _ in told if point.fidelity == "study"]


@pytest.fixture(scope="module")
def plain():
    method = ensemble()
    return drive(method, solver()), method.result()


def test_the_mean_is_fitted_and_one_run_on_a_typical_layout_confirms_it(plain):
    told, result = plain
    assert worst_error(result.values) < 0.06
    (run,) = dear(told)
    prediction = result.tests["beam"]
    assert (run.values, run.layout, result.runs) == (result.values, prediction.layout, 1)
    assert beam(run.values, layout=run.layout)[1].max() == pytest.approx(prediction.peak_simulated, rel=0.02)
    assert prediction.disagreement == 0
    for name, found in result.parameters.items():
        assert found.interval[0] < TRUTH[name] < found.interval[1]


def test_the_interval_of_a_strength_is_its_closed_form():
    """One specimen and 32 layouts that scatter by 5 % give 1.645 x 5 % x sqrt(1 + 1/32) on each side."""
    deviations = np.tile([1, -1], 16) * np.sqrt(31 / 32)
    target = Target([50.0], twin=Twin())
    method = create(
        "adaptive", {"fc": (20, 100)}, {"cube": target}, layouts=32, layout_scatter=0.05, scatter=0
    )
    result = finished(
        method, lambda point: {"cube": point.values["fc"] * np.exp(0.05 * deviations[point.layout])}
    )
    assert result.values["fc"] == pytest.approx(50, rel=0.005)
    assert width(result.parameters["fc"]) == pytest.approx(2 * 1.645 * 0.05 * np.sqrt(33 / 32), rel=0.08)


def test_a_solver_that_differs_is_learnt_in_at_most_three_runs(plain):
    method = ensemble()
    told = drive(method, solver(study={"Gf": 2 / 3}))
    result = method.result()
    assert 2 <= len(dear(told)) == result.runs <= 3
    assert dear(told)[-1].values == result.values
    assert result.values["Gf"] == pytest.approx(1.5 * TRUTH["Gf"], rel=0.06)
    assert result.tests["beam"].disagreement > 0.02


def test_a_difference_that_may_not_be_learnt_is_in_the_interval(plain):
    result = finished(ensemble(max_runs=1), solver(study={"Gf": 2 / 3}))
    assert result.runs == 1 and "spent" in result.stopped
    assert result.parameters["Gf"].interval[1] > 1.5 * plain[1].values["Gf"]


def test_a_coarser_twin_is_corrected_on_cheap_runs_of_the_study_s_mesh(plain):
    method = ensemble(twin=Twin(coarser=True, fine=True))
    told = drive(method, solver(guide={"ft": 0.85}))
    result = method.result()
    assert len(dear(told)) == 1
    assert result.values["ft"] == pytest.approx(plain[1].values["ft"], rel=0.02)
    assert result.parameters["ft"].shares["mesh"] > 0.5


def test_a_finer_mesh_widens_the_interval_and_leaves_the_value(plain):
    result = finished(ensemble(twin=Twin(fine=True)), solver(fine={"ft": 1.2}))
    assert result.values["ft"] == pytest.approx(plain[1].values["ft"], rel=0.01)
    assert result.parameters["ft"].interval[0] < result.values["ft"] / 1.2


def test_an_assumption_is_held_but_widens_the_interval_and_a_test_is_advised(plain):
    """The toy's strength is ft (0.6 + 0.8 ratio), so the ratio's upper end, 0.89, lowers ft by 24 %."""
    candidates = {"a tensile test": Candidate(lambda values: values["ft"], 0.03)}
    result = finished(ensemble(assumptions={"ratio": Assumption(0.5, 0.5)}, candidates=candidates), solver())
    ft, ratio = result.parameters["ft"], result.assumptions["ratio"]
    assert ft.value == pytest.approx(plain[1].values["ft"], rel=0.02) and "ratio" not in result.values
    assert ratio.moves["ft"] == pytest.approx(1 / (0.6 + 0.8 * ratio.interval[1]) - 1, abs=0.07)
    assert ft.shares["assumptions"] > 0.8 and not ft.identified
    assert ft.next_tests["a tensile test"] < 0.3 < 0.9 < ft.next_tests["four times as many specimens"]
    assert any(each.startswith("ft is not identified") and "tensile test" in each for each in result.cautions)


def test_a_posterior_that_the_range_cuts_off_is_not_identified():
    result = finished(ensemble(SPECIMENS[:1], BOUNDS | {"E": (10e3, 42.5e3)}), solver())
    assert result.values["E"] < 42e3 and not result.parameters["E"].identified
    assert any("upper end of its range cuts off" in each for each in result.cautions)


@pytest.mark.parametrize("factor", [1.0, 1.4])
def test_a_test_that_is_not_fitted_is_solved_at_the_answer_alone_and_its_failure_comes_first(factor):
    x, y = beam(TRUTH, size=2)
    large = Target(
        [(x, factor * y)], fit=False, guide=lambda values: beam(values, size=2, bias=0.8), twin=Twin()
    )
    method = ensemble(others={"large": large})
    told = drive(method, solver())
    result = method.result()
    assert all(point.values == result.values for point, _ in told if "large" in point.tests)
    assert result.tests["large"].refuted == (factor > 1)
    assert (factor > 1) == any(
        each.startswith('The prediction of "large" FAILED') for each in result.cautions[:1]
    )


def test_a_forward_run_gives_the_mean_and_the_band_of_one_more_specimen():
    method = create("adaptive", {}, {"beam": Target(twin=Twin())}, layouts=32, layout_scatter=0.05, scatter=0)
    result = finished(method, lambda point: {"beam": beam(TRUTH, layout=point.layout + 1)})
    peaks = [beam(TRUTH, layout=layout)[1].max() for layout in range(1, 33)]
    assert result.tests["beam"].peak_simulated == pytest.approx(np.mean(peaks), rel=0.002)
    expected = np.mean(peaks) * np.exp(1.645 * np.std(np.log(peaks), ddof=1) * np.array([-1, 1]))
    assert result.tests["beam"].peak_interval == pytest.approx(expected, rel=0.01)


def band_of(target, assumptions, figure):
    """Return the sd of the logarithm that a band shows, where the layouts scatter by 2 %, and the runs."""
    deviations = 0.02 * np.tile([1, -1], 8) * np.sqrt(15 / 16)
    settings = {"layouts": 16, "layout_scatter": 0.02, "scatter": 0, "assumptions": assumptions}
    method, usual = create("adaptive", {}, {"it": target}, **settings), dict.fromkeys(assumptions, 1.0)
    told = drive(method, lambda at: {"it": figure(usual | at.values) * np.exp(deviations[at.layout])})
    low, high = method.result().tests["it"].peak_interval
    return np.log(high / low) / (2 * 1.645), [point for point, _ in told]


@pytest.mark.parametrize("power", [0, 0.3])
def test_a_prediction_measures_the_slopes_that_its_guide_lacks(power):
    """The figure is a^0.6 b^power, and the guide knows only a."""
    normal = np.random.default_rng(0).permuted(np.tile(norm.ppf(np.arange(0.5, 400) / 400), (2, 1)), axis=1)
    draws = {"a": np.exp(0.1 * normal[0]), "b": np.exp(0.5 * normal[1])}
    posterior = {name: Assumption(1, np.log(each).std(), tuple(each)) for name, each in draws.items()}
    target = Target(guide=lambda values: values.get("a", 1) ** 0.6, twin=Twin())
    found, points = band_of(target, posterior, lambda values: values["a"] ** 0.6 * values["b"] ** power)
    exact = np.hypot(np.log(draws["a"] ** 0.6 * draws["b"] ** power).std(), 0.02)
    assert found == pytest.approx(exact, rel=0.1)
    assert [point.values for point in points if point.fidelity == "study"] == [{}]


def test_a_prediction_solves_no_value_beyond_its_posterior():
    posterior = {"a": Assumption(1, 0.3, tuple(np.linspace(0.6, 1, 50)))}
    _, points = band_of(Target(twin=Twin()), posterior, lambda values: values["a"])
    solved = {point.values.get("a", 1) for point in points}
    assert 0.6 < min(solved) < max(solved) == 1


def test_the_band_of_a_modulus_owes_nothing_to_an_uncertain_strength():
    target = Target(guide=lambda values: values.get("E", 1) ** 0.6, twin=Twin(), guide_is_complete=True)
    assumptions = {"E": Assumption(1, 0.1), "ft": Assumption(1, 0.6)}
    found, _ = band_of(target, assumptions, lambda values: values["E"] ** 0.6)
    assert found == pytest.approx(np.hypot(0.06, 0.02), rel=0.1)


def test_without_cheap_runs_the_study_s_own_layout_is_fitted():
    result = finished(
        ensemble([beam(TRUTH)]),
        lambda point: {"beam": beam(point.values)} if point.fidelity == "study" else None,
    )
    assert worst_error(result.values) < 0.02 and result.cautions[0].startswith("No cheap run")


def test_an_answer_that_the_study_s_solver_never_confirms_is_no_answer():
    method = ensemble()
    told = drive(method, lambda point: solver()(point) if point.fidelity == "guide" else None)
    assert len({point.layout for point in dear(told)}) == 3
    with pytest.raises(NothingToFit, match="unconfirmed"):
        method.result()


def test_telling_the_record_again_gives_the_same_result(plain):
    told, result = plain
    method = ensemble()
    for point, outputs in told:
        method.tell(point, outputs)
    assert not method.ask() and method.result().parameters == result.parameters


@pytest.mark.parametrize(("factor", "most"), [(1, 1), (2 / 3, 3)])
def test_one_layout_is_searched_on_its_twin_too(factor, most):
    method = ensemble([beam(TRUTH)], layouts=1)

    def solve(point):
        return {
            "beam": beam(
                {**point.values, "Gf": point.values["Gf"] / (factor if point.fidelity == "guide" else 1)}
            )
        }

    assert len(dear(drive(method, solve))) <= most
    assert worst_error(method.result().values) < 0.02
