import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVR, NuSVR
from sklearn.utils.estimator_checks import check_estimator

from surrogate import RVM, TunedSVR
from surrogate.learners.gaussian_process import GaussianProcess, _negative_log_posterior
from surrogate.learners.tuning import Race, tuning_folds
from surrogate.optimisers import METHODS


def sample(rows, seed=0, noise=0.0):
    rng = np.random.default_rng(seed)
    x = rng.uniform([20e3, 1, 0.02], [60e3, 5, 0.2], (rows, 3))
    y = x[:, 1] ** 0.6 * (x[:, 0] * x[:, 2]) ** 0.2
    return x, y + rng.normal(0, noise, rows)


@pytest.mark.parametrize(
    "estimator",
    [
        TunedSVR(population=5, iterations=3, cv=2),
        TunedSVR("sma", 5, 3, 2, kind="nu", nu=None),
        RVM(cv=2),
        GaussianProcess(),
    ],
    ids=["svr", "nu-svr", "rvm", "gp"],
)
def test_passes_the_estimator_checks(estimator):
    checks = check_estimator(estimator, on_skip=None)
    assert sum(check["status"] == "passed" for check in checks) > 40


@pytest.mark.parametrize(("kind", "peer"), [("epsilon", SVR), ("nu", NuSVR)])
def test_svr_is_scikit_learns_at_the_tuned_values(kind, peer):
    x, y = sample(40, noise=0.3)
    outputs = np.column_stack([y, x[:, 1] ** 2])
    model = TunedSVR(random_state=0, kind=kind, iterations=5).fit(x, outputs)
    scaled = minmax_scale(x, (-1, 1))
    for own, output in zip(model.predict(x).T, outputs.T, strict=True):
        expected = peer(**model.best_params_).fit(scaled, minmax_scale(output, (-1, 1))).predict(scaled)
        assert own == pytest.approx(output.min() + (expected + 1) * np.ptp(output) / 2, rel=2e-3)


@pytest.fixture(scope="module")
def grid_search():
    x, y = sample(25, noise=0.3)
    grid = {"C": np.logspace(-2, 2, 9), "gamma": np.logspace(-2, 2, 9)}
    search = GridSearchCV(SVR(epsilon=0.01), grid, cv=KFold(5), scoring="neg_mean_squared_error")
    return x, y, np.sqrt(-search.fit(minmax_scale(x, (-1, 1)), minmax_scale(y, (-1, 1))).best_score_)


@pytest.mark.parametrize("optimizer", METHODS)
def test_every_optimiser_tunes_as_well_as_a_grid_with_few_fits(optimizer, grid_search):
    x, y, error = grid_search
    model = TunedSVR(optimizer, cv=KFold(5), random_state=0).fit(x, y)
    assert 0.8 * error < model.cv_error_ <= 1.01 * error
    assert model.n_evaluations_ < 300


def test_tuning_epsilon_widens_the_tube_for_noise():
    def epsilon(noise):
        return TunedSVR(epsilon=None, random_state=0).fit(*sample(60, noise=noise)).best_params_["epsilon"]

    assert epsilon(1.0) > 5 * epsilon(0.0)


def test_race_fits_a_node_once_and_drops_hopeless_ones():
    fitted = []

    def fold_errors(node):
        for _ in range(5):
            fitted.append(node[0])
            yield 1 + 10 * node[0]

    race = Race(fold_errors)
    assert race(np.array([[0.0], [1.0], [0.95], [0.0]])) == [5, 55, 55, 5]
    assert fitted == [0] * 5 + [1]


def test_tuning_keeps_groups_whole_and_samples_large_tables():
    groups = np.arange(300) // 7
    folds = tuning_folds(4, np.zeros((300, 1)), groups, 0, 100)
    assert sum(len(test) for _, test in folds) == 100
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


def test_rvm_recovers_the_sinc_function_and_its_noise_from_few_vectors():
    rng = np.random.default_rng(0)
    x, unseen = rng.uniform(-10, 10, (2, 200, 1))
    model = RVM().fit(x, np.sinc(x[:, 0] / np.pi) + rng.normal(0, 0.1, 200))
    mean, deviation = model.predict(unseen, return_std=True)
    assert np.std(mean - np.sinc(unseen[:, 0] / np.pi)) < 0.04
    assert deviation.mean() == pytest.approx(0.1, rel=0.15)
    assert len(model.relevance_vectors_) <= 12


def test_rvm_deviation_covers_unseen_rows_of_each_output():
    def outputs(rows, seed):
        x, y = sample(rows, seed, noise=0.3)
        return x, np.column_stack([y, 100 * sample(rows, seed, noise=1.0)[1]])

    x, y = outputs(1000, 1)
    mean, deviation = RVM().fit(*outputs(120, 0)).predict(x, return_std=True)
    assert np.mean(np.abs(y - mean) < 1.645 * deviation, axis=0) == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize("estimator", [TunedSVR(iterations=2), RVM(), GaussianProcess()])
@pytest.mark.filterwarnings("error")
def test_a_constant_output_or_input_is_no_trouble(estimator):
    x, y = sample(12)
    assert estimator.fit(x, np.full(12, 3.0)).predict(x) == pytest.approx(3)
    assert estimator.fit(np.ones_like(x), y).predict(x[:1] ** 0) == pytest.approx(y.mean(), rel=0.2)


def test_gaussian_process_is_scikit_learns_at_the_tuned_values():
    x, y = sample(40, noise=0.3)
    model = GaussianProcess().fit(x, y)
    trend, detail = (
        variance * Matern(np.sqrt(3) * np.ptp(x, axis=0) / (2 * rates), nu=1.5)
        for variance, rates in zip(model.variances_, model.rates_, strict=True)
    )
    peer = GaussianProcessRegressor(
        trend + detail, alpha=model.noise_ + model.offset_, optimizer=None, normalize_y=True
    )
    unseen = sample(20, 1)[0]
    assert model.predict(unseen) == pytest.approx(peer.fit(x, y).predict(unseen))


def test_gaussian_process_gradient_matches_differences():
    rng = np.random.default_rng(0)
    groups = np.arange(15) // 3
    data = (np.zeros(8), rng.normal(size=(15, 2)), rng.normal(size=15), pdist(groups[:, None]) == 0)
    logs = rng.normal(0, 0.5, 8)
    expected = approx_fprime(logs, lambda each: _negative_log_posterior(each, *data)[0])
    assert _negative_log_posterior(logs, *data)[1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (TunedSVR(kind="mu"), "epsilon, nu"),
        (TunedSVR("pso"), "hgwo"),
        (TunedSVR(C_range=(0, 1)), "C_range"),
        (TunedSVR(epsilon=-1), "epsilon"),
        (RVM(gamma=0), "positive"),
    ],
)
def test_bad_options_are_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*sample(10))


def test_tuning_tests_a_small_group_that_its_sample_would_miss():
    x, y = sample(600)
    groups = np.arange(600) == 1
    folds = tuning_folds(5, x, groups, 0, 20)
    assert sorted((len(train), len(test)) for train, test in folds) == [(1, 20), (20, 1)]
    assert RVM(tuning_rows=20).fit(x, y, groups).score(x, y) > 0.5


def test_one_group_is_too_few_to_tune_on():
    with pytest.raises(ValueError, match="at least two groups"):
        RVM().fit(*sample(10), groups=np.zeros(10))
