"""Ways of iterating towards equilibrium."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mesosolver.fem.compiled import kernel

MEMORY = 10
LINEAR_ITERATIONS, LINEAR_TOLERANCE = 12, 1e-8


class Iterate(NamedTuple):
    unknowns: np.ndarray
    residual: np.ndarray
    error: float  # the size of the residual
    force: float  # what the error is judged against


class Problem(NamedTuple):
    evaluate: Callable[[np.ndarray], Iterate]
    precondition: Callable[[np.ndarray], np.ndarray]
    reach: float  # the longest move of an unknown. Without it a crack that shuts throws a loose stone far

    def limit(self, step: np.ndarray) -> np.ndarray:
        longest = np.abs(step).max()
        return step * (self.reach / longest) if longest > self.reach else step


class Secants:
    """The last `MEMORY` steps, and the changes of the internal forces over them.

    They are in single precision, as is the factorisation that they correct.
    """

    def __init__(self, size: int):
        self._steps, self._changes = np.zeros((2, MEMORY, size), np.float32)
        self._curvatures, self._count = np.zeros(MEMORY), 0

    def clear(self) -> None:
        self._count = 0

    def append(self, step: np.ndarray, change: np.ndarray, curvature: float) -> None:
        at = self._count % MEMORY
        self._steps[at], self._changes[at], self._curvatures[at] = step, change, curvature
        self._count += 1

    def direction(self, residual: np.ndarray, precondition: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """By the two loops of Nocedal (1980)."""
        order, weights = np.arange(max(0, self._count - MEMORY), self._count) % MEMORY, np.zeros(MEMORY)
        direction = residual.astype(np.float32)
        _project(direction, self._steps, self._changes, self._curvatures, order[::-1].copy(), weights)
        direction = precondition(direction)
        _project(direction, self._changes, self._steps, self._curvatures, order, weights)
        return direction


@kernel
def _project(
    x: np.ndarray,
    tests: np.ndarray,
    moves: np.ndarray,
    curvatures: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
) -> None:
    """For each pair in turn: weight = test · x / curvature - weight, and x -= weight · move."""
    weight = np.float32(0)
    for turn in range(len(order) + 1 if len(order) else 0):
        last, pair = order[max(turn - 1, 0)], order[min(turn, len(order) - 1)]
        product = np.float32(0)
        for i in range(len(x)):  # one pass makes the last move and the next test
            x[i] -= weight * moves[last, i]
            product += tests[pair, i] * x[i]
        if turn < len(order):
            weight = weights[pair] = np.float32(product / curvatures[pair] - weights[pair])


def lbfgs(problem: Problem, now: Iterate, secants: Secants) -> Iterator[Iterate]:
    """Moves with the unbalanced forces, so it jumps over a local snap-back to the next stable state."""
    while True:
        direction = problem.limit(secants.direction(now.residual, problem.precondition)).astype(float)
        before = now.residual @ direction
        for attempt in range(4):
            new = problem.evaluate(now.unknowns + direction)
            after = new.residual @ direction
            if after > -before or attempt == 3:
                break
            share = max(0.1, before / (before - after))
            direction, before = share * direction, share * before
        if after < 0.999 * before:
            secants.append(direction, now.residual - new.residual, before - after)
        yield (now := new)


def anderson(problem: Problem, now: Iterate, count: int) -> Iterator[Iterate]:
    """Seeks the least residual, so it copes with the unsymmetric tangent of non-associated flow."""
    changes, last = np.empty((3, count, len(now.unknowns))), None
    for known in range(count):
        step = correction = problem.precondition(now.residual)
        latest = np.array([now.unknowns + correction, correction, now.residual])
        if last is not None:
            changes[:, known - 1] = latest - last
            targets, corrections, residuals = changes[:, :known]
            gram = residuals @ corrections.T
            gram += np.diag(1e-6 * gram.diagonal() + 1e-300)
            step = correction - np.linalg.solve(gram, residuals @ correction) @ targets
        last = latest
        yield (now := problem.evaluate(now.unknowns + problem.limit(step)))


def conjugate_gradients(
    resist: Callable[[np.ndarray], np.ndarray],
    load: np.ndarray,
    precondition: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """For a linear structure. It judges the error by its energy, which SciPy's `cg` cannot."""
    found, direction, energies = np.zeros_like(load), np.zeros_like(load), [np.inf]
    for _ in range(LINEAR_ITERATIONS):
        correction = precondition(load)
        energies.append(load @ correction)
        direction = correction + energies[-1] / energies[-2] * direction
        if not energies[-1] > LINEAR_TOLERANCE**2 * energies[1]:
            break
        forces = resist(direction)
        length = energies[-1] / (direction @ forces)
        found, load = found + length * direction, load - length * forces
    return found
