"""Faults are added to a curve in closed form, and cleaning has to give that curve back."""

import numpy as np
import pytest

from orchestrator.readers.curves.cleaning import MOST_POINTS, clean
from orchestrator.readers.curves.noise import error_on_rise
from orchestrator.readers.curves.records import Record
from orchestrator.readers.curves.reduction import modulus_from, specimen_of
from orchestrator.readers.curves.trace import Trace
from surrogate.calibration.ensemble.runs import Runs
from surrogate.calibration.problem import Target
from surrogate.calibration.space import Space

PEAK, AT_PEAK, STIFFNESS = 1000.0, 0.03, 50e3


def load(x):
    """Linear to half the peak, a parabola over the peak, and a tail that falls as a bell and then slowly."""
    rise = np.where(x < 0.01, STIFFNESS * x, PEAK - 500 * ((x - AT_PEAK) / 0.02) ** 2)
    return np.where(x < AT_PEAK, rise, PEAK / (1 + ((x - AT_PEAK) / 0.04) ** 2) ** 0.7)


X = np.linspace(0, 0.3, 1501)
Y = load(X)


def cleaned_of(x, y, **options):
    return clean(Trace(x, y, np.arange(len(x)) + 2), **options)


def toe():
    return X + 0.004 * (1 - np.exp(-np.maximum.accumulate(Y) / 40)), Y


def loop_at(x, y, row, down_to=50.0):
    unloading = np.linspace(y[row], down_to, 30)[1:]
    loads = np.r_[unloading, np.linspace(down_to, 0.9 * y[row], 30)[1:]]
    openings = x[row] - (y[row] - loads) / 30e3
    openings[29:] += np.linspace(0, 0.1 * y[row] / 30e3, 29)
    return np.insert(x, row + 1, openings), np.insert(y, row + 1, loads)


def preloaded():
    cycle = np.r_[np.linspace(0, 300, 20), np.linspace(300, 0, 20)]
    return np.r_[cycle / STIFFNESS, X + 0.002], np.r_[cycle, Y]


def spiked():
    x, y = X.copy(), Y.copy()
    x[60], y[400], y[140] = 0.2, 2500, 0
    return x, y


FAULTS = {
    "toe": toe(),
    "gauge offset": (X + 1.7, Y),
    "falling gauge": (5 - X, Y),
    "negative": (-X, -Y),
    "last point first": (X[::-1], Y[::-1]),
    "zeroed under preload": (X[10:] - X[10], Y[10:]),
    "approach": (np.r_[np.linspace(-0.5, 0, 200), X], np.r_[np.zeros(200), Y]),
    "load offset": (np.r_[np.zeros(20), X], np.r_[np.zeros(20), Y] - 60),
    "loops": loop_at(*loop_at(*loop_at(X, Y, 700), 300), 90),
    "preloading": preloaded(),
    "ram's return": (np.r_[X, np.linspace(0.3, -2, 50)], np.r_[Y, np.zeros(50)]),
    "spikes": spiked(),
}


def error(curve):
    along = np.linspace(0, 0.28, 500)
    return np.abs(np.interp(along, *curve) - load(along)).max() / PEAK


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_removed_and_the_peak_is_kept(fault):
    cleaned = cleaned_of(*FAULTS[fault])
    x, y = cleaned.curve
    assert y.max() == pytest.approx(PEAK, rel=1e-9)
    assert error(cleaned.curve) < 0.01
    assert (x[0], y[0]) == (0, 0)
    assert (np.diff(x) > 0).all()


def test_a_clean_curve_is_left_as_it_is():
    cleaned = cleaned_of(X, Y)
    np.testing.assert_array_equal(cleaned.curve, (X, Y))
    assert cleaned.remarks == ()


def test_a_curve_that_bends_from_the_start_is_not_shifted():
    x = np.linspace(0, 3, 200)
    np.testing.assert_array_equal(cleaned_of(x, x * np.exp(-x)).curve[0], x)


@pytest.mark.parametrize("points", [1500, 40_000])
@pytest.mark.parametrize("seed", range(4))
def test_noise_neither_lifts_nor_clips_the_peak(points, seed):
    random = np.random.default_rng(seed)
    x = np.linspace(0, 0.3, points)
    noisy = load(x) + random.normal(0, 15, points)
    curve = cleaned_of(x + random.normal(0, 3e-4, points), noisy).curve
    assert noisy.max() > 1.02 * PEAK
    assert curve[1].max() == pytest.approx(PEAK, rel=0.01)
    assert error(curve) < 0.025
    assert len(curve[0]) <= MOST_POINTS


def test_smoothing_keeps_the_slope_of_a_short_rise_under_a_broad_peak():
    """Six rows are elastic, and the top is a hundred rows wide."""
    x = np.arange(600.0)
    y = np.where(x < 6, 100 * x, 1000 - 400 * np.exp(-(x - 6) / 4)) * np.exp(-((x / 250) ** 2))
    records = y + np.random.default_rng(0).normal(0, 10, (50, len(x)))
    assert np.mean([np.interp(3, *cleaned_of(x, each).curve) for each in records]) == pytest.approx(
        300, rel=0.02
    )


def noisy_records(x, y, gauge, load, count=20):
    random = np.random.default_rng(0)
    for _ in range(count):
        yield x + random.normal(0, gauge, len(x)), y + random.normal(0, load, len(x))


@pytest.mark.parametrize(("points", "gauge", "noise"), [(5000, 0, 30), (20_000, 0, 30), (5000, 6e-4, 5)])
def test_noise_neither_moves_the_origin_nor_tilts_the_elastic_line(points, gauge, noise):
    x, elastic = np.linspace(0, 0.3, points), np.linspace(0.002, 0.008)
    for record in noisy_records(x, load(x), gauge, noise):
        loads = np.interp(elastic, *cleaned_of(*record).curve)
        assert loads.sum() / elastic.sum() == pytest.approx(STIFFNESS, rel=0.04)


def test_the_noise_of_a_gauge_counts_as_the_load_that_it_means_on_the_elastic_line():
    (gauge, _), (_, noisy) = (next(noisy_records(X, Y, *each)) for each in [(1e-4, 0), (0, 1e-4 * STIFFNESS)])
    assert error_on_rise(gauge, Y) == pytest.approx(error_on_rise(X, noisy), rel=0.15)


def test_the_fit_is_told_the_noise_of_the_record_and_not_of_its_smoothed_curve():
    """The mean of n readings has the error 30 N / sqrt(n). The fit adds 0.3 % of the peak."""
    x = np.linspace(0, 0.3, 5000)
    cleaned = cleaned_of(*next(noisy_records(x, load(x), 0, 30)))
    target = Target([cleaned.curve], errors=[cleaned.errors])
    runs = Runs("beam", target, [cleaned.curve], Space({}, {}))
    edges = np.geomspace(0.2 * PEAK / STIFFNESS, runs.frame.x[-1], 25)
    exact = np.hypot(30 / np.sqrt(np.diff(edges) / x[1]), 3) / np.hypot(load(edges[1:]), 0.2 * PEAK)
    assert np.diag(runs.noises[0])[:12] == pytest.approx(exact[:12], rel=0.15)


def test_noise_lifts_neither_a_modulus_nor_a_peak_that_is_read_alone():
    time = np.linspace(0, 0.05, 5000)
    cycles = np.interp(np.linspace(0, 9, 5000), range(10), [50, 50, 1000, 1000] * 2 + [50, 50])

    def records(x, y, abscissa):
        for gauge, loads in noisy_records(x, y, 0, 10, count=5):
            yield Record(gauge, loads, np.arange(len(x)), name="", abscissa=abscissa, ordinate="stress")

    for record in *records(time, load(time), "strain"), *records(cycles / STIFFNESS, cycles, "strain"):
        assert modulus_from(record).peak == pytest.approx(STIFFNESS, rel=0.02)
    for record in records(0 * time, load(time), None):
        assert specimen_of(record).peak == pytest.approx(PEAK, rel=0.01)


def test_a_sharp_peak_and_a_sudden_drop_are_not_taken_for_noise():
    y = np.where(X <= 0.02, STIFFNESS * X, 200 * np.exp(-X))
    np.testing.assert_array_equal(cleaned_of(X, y).curve[1], y)


def test_cleaning_can_be_turned_off():
    np.testing.assert_array_equal(cleaned_of(*toe(), thorough=False).curve, toe())


def test_a_record_without_a_rise_is_refused():
    with pytest.raises(ValueError, match="rise"):
        cleaned_of(X[100:], Y[100:])
