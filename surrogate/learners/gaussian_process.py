"""Gaussian process regression for tables of noisy measurements."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, cho_solve, cholesky, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from surrogate.learners.kernel import Scaling, matern

# For the trend and the detail: the prior's median variance, and distance (in lengths) between rows.
VARIANCES = np.array([2.0, 0.05])
REACHES = np.array([0.7, 6.0])
# The prior's median variances of a row's noise, and of the offset that a group's rows share.
NOISES = np.array([0.02, 0.02])
PRIOR_SD = 1.5
BLOCK_ROWS = 16


class GaussianProcess(RegressorMixin, BaseEstimator):
    """The sum of two Matérn 3/2 processes and noise, each with a length for every input.

    One starts wide and takes the trend; the other starts narrow and takes what neighbouring rows share,
    such as a batch's scatter. Variances and lengths maximise the posterior under wide log-normal priors.
    The rows of one of `fit`'s `groups`, such as a laboratory, share an unknown offset. It is noise to a
    prediction, and is kept from being credited to the inputs that happen to mark that group.
    The gradient is formed from matrix products, in O(rows²) memory whatever the number of inputs.

    Parameters
    ----------
    iterations : the most steps of L-BFGS.
    tuning_rows : a larger table is tuned on a random sample of this size, then fitted whole.

    Attributes
    ----------
    variances_, rates_ : each process's variance, and its inverse length for each scaled input.
    noise_, offset_ : the variances of a row's noise and of a group's offset. The target's variance is 1.
    """

    def __init__(
        self,
        iterations: int = 25,
        tuning_rows: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.iterations = iterations
        self.tuning_rows = tuning_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        inputs, outputs = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        outputs = np.asarray(outputs, dtype=float)
        self.x_scaling_ = Scaling.of(inputs)
        self.y_scaling_ = Scaling(np.asarray(outputs.mean()), np.asarray(outputs.std() or 1.0))
        self.rows_, target = self.x_scaling_.apply(inputs), self.y_scaling_.apply(outputs)

        labels = np.arange(len(target)) if groups is None else np.asarray(groups)
        together = labels[:, None] == labels
        spacing = np.sqrt(2 * self.rows_.var(axis=0).sum()) or 1
        prior = np.log([*NOISES, *VARIANCES, *np.repeat(REACHES / spacing, inputs.shape[1])])
        sample = check_random_state(self.random_state).permutation(len(target))[: self.tuning_rows]
        pairs = squareform(together[np.ix_(sample, sample)], checks=False)
        found = minimize(
            _negative_log_posterior,
            prior,
            args=(prior, self.rows_[sample], target[sample], pairs),
            jac=True,
            method="L-BFGS-B",
            bounds=np.column_stack([prior - 9, prior + 6]),
            options={"maxiter": self.iterations, "ftol": 1e-4},
        )
        (self.noise_, self.offset_), self.variances_, self.rates_ = _unpack(found.x)
        covariance = self._covariance(self.rows_)
        covariance[np.diag_indices_from(covariance)] += self.noise_
        covariance[together] += self.offset_
        self.dual_coef_ = cho_solve((_factor(covariance), True), target)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        inputs = self.x_scaling_.apply(validate_data(self, X, dtype=np.float64, reset=False))
        return self.y_scaling_.undo(self._covariance(inputs) @ self.dual_coef_)

    def _covariance(self, inputs: np.ndarray) -> np.ndarray:
        """Blocks of rows stay in the processor's cache."""
        total = np.zeros((len(inputs), len(self.rows_)))
        for variance, rates in zip(self.variances_, self.rates_, strict=True):
            known = self.rows_ * rates
            for block in gen_batches(len(inputs), BLOCK_ROWS):
                total[block] += variance * matern(inputs[block] * rates, known)
        return total


def _factor(covariance: np.ndarray) -> np.ndarray:
    """The lower Cholesky factor, in the place of `covariance`, whose transpose LAPACK need not copy."""
    return cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)


def _unpack(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    noises, variances, rates = np.split(np.exp(logs), [len(NOISES), len(NOISES) + len(VARIANCES)])
    return noises, variances, rates.reshape(len(variances), -1)


def _negative_log_posterior(
    logs: np.ndarray, prior: np.ndarray, inputs: np.ndarray, target: np.ndarray, together: np.ndarray
) -> tuple[float, np.ndarray]:
    """½ yᵀK⁻¹y + ½ log|K| plus the prior's term, and its gradient ½ tr((K⁻¹ - aaᵀ) ∂K), with a = K⁻¹y.

    For k = v (1 + r) exp(-r), ∂k/∂log(rate_j) = -v exp(-r) (z_j - z'_j)², where z = rate × x.
    The matrices are symmetric, so each pair of rows is taken once, in the order of `pdist`. So is `together`.
    """
    (noise, offset), variances, rates = _unpack(logs)
    scaled = [inputs * each for each in rates]
    distances = [pdist(z) for z in scaled]
    decays = [variance * np.exp(-r) for variance, r in zip(variances, distances, strict=True)]
    parts = [offset * together, *(decay * (1 + r) for decay, r in zip(decays, distances, strict=True))]
    covariance = squareform(sum(parts), checks=False)
    np.fill_diagonal(covariance, noise + offset + variances.sum())
    factor = _factor(covariance)
    weights = cho_solve((factor, True), target, check_finite=False)
    upper = blas.dsyr(-1, weights, a=lapack.dpotri(factor, lower=True)[0], lower=True, overwrite_a=True).T
    slope, of_rows = squareform(upper, checks=False), np.trace(upper) / 2

    gradient = [noise * of_rows]
    gradient += [
        size * of_rows + slope @ part for size, part in zip([offset, *variances], parts, strict=True)
    ]
    for z, decay in zip(scaled, decays, strict=True):
        pulls = squareform(decay * slope)
        gradient.extend(np.sum(z * (pulls @ z), axis=0) - pulls.sum(axis=1) @ z**2)
    departure = (logs - prior) / PRIOR_SD
    value = target @ weights / 2 + np.log(factor.diagonal()).sum() + departure @ departure / 2
    return value, np.array(gradient) + departure / PRIOR_SD
