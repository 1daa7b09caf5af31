"""Equilibrium at the end of one increment."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from mesosolver.fem.cholesky import Cholesky
from mesosolver.fem.iterations import Iterate, Problem, Secants, anderson, conjugate_gradients, lbfgs
from mesosolver.fem.rigid import free_motions
from mesosolver.fem.stiffness import product
from mesosolver.fem.structure import Structure
from mesosolver.fem.unknowns import Terms, moved, unbalance

TOLERANCE = 2e-3  # the norm of the residual over the largest force so far
SMALL_MODEL = 5000  # unknowns. With fewer, the errors at nodes do not average out, so the tolerance shrinks
ROUNDING = 1e-14  # of stiffness times displacement. A rigid motion has no force to judge by but this
CONTRAST = 1e8  # of stiffness. Past it, rounding in a stiff part would excuse real unbalance in a soft one
COHERENT = 4  # weighs the residual's work. Its norm misses a small pressure over a whole face
UNCORRECTED = 0.1  # of the tolerance, for the guess itself. Its error would add up over the increments
MOST_ITERATIONS = 600
REACH = 0.03  # the longest move of one iteration, over twice the mean displacement
DESCENT, EXTRAPOLATION = 60, 15  # iterations in a turn of each method
MOST_PINS = 3  # newly held dofs for which the factor is kept
SETTLING, CHANGED = 5, 0.1  # iterations, and the share of a tool's nodes, before contact renews the factor


class Outcome(NamedTuple):
    displacement: np.ndarray | None  # None if the iterations did not converge
    iterations: int


class Gauge(NamedTuple):
    """A linear measure of the unknowns, `weights` · x, that an increment keeps as its guess has it."""

    weights: np.ndarray
    response: np.ndarray  # to the weights as loads
    shape: np.ndarray  # that response, scaled to a measure of one

    def unheld(self, residual: np.ndarray) -> np.ndarray:
        """What is left of a residual once a force on the gauge holds it."""
        return residual - (self.shape @ residual) * self.weights

    def kept(self, step: np.ndarray) -> np.ndarray:
        return (step - (self.weights @ step) * self.shape).astype(step.dtype)


class Equilibrium:
    """The secant stiffness is factorised, and serves for many increments."""

    def __init__(self, structure: Structure, held: np.ndarray):
        self.structure = structure
        free, dofs = structure.free(held), [part.dofs for part in structure.parts]
        self._factor = Cholesky(
            dofs, structure.substitution, free, structure.mesh.coordinates, structure.team
        )
        self._secants = Secants(len(free))
        self._gauge: Gauge | None = None
        self._tolerance = TOLERANCE * min(1.0, len(free) / SMALL_MODEL)
        # Refactorise after iterations that cost somewhat more than a factorisation does.
        self._lifetime = 40 + 0.06 * self._factor.operations / max(1, self._factor.triangle.values.size)
        self._restrain(held)
        self._factorise()
        elements = self.stiffnesses[: len(structure.groups)]
        sizes = np.concatenate([k.scales * k.matrices.max(axis=(1, 2))[k.shapes] for k in elements])
        self._rounding = ROUNDING * min(sizes.max(), CONTRAST * sizes.min())

    def hold(self, held: np.ndarray) -> None:
        """`held` includes all the dofs that were held before. Pins need a stiffness that was not singular."""
        new, firm = np.setdiff1d(held, self.held), not (self.free_motions.size or self.structure.contacts)
        self._restrain(held)
        if firm and len(new) <= MOST_PINS:
            self._factor.pin(new)
            self._secants.clear()
        else:
            self._factorise()

    def _restrain(self, held: np.ndarray) -> None:
        self.held, self.free_motions = held, free_motions(self.structure, held)
        self._factor.hold(held)
        self._spread, self._gather = self._factor.basis, self._factor.basis.T.tocsr()
        self._gather_held = self.structure.condensation[held]
        self._terms = Terms.of(self._spread), Terms.of(self._gather_held)

    def linear_response(self, movement: np.ndarray, loads: np.ndarray) -> np.ndarray:
        """The displacement that a movement of the held dofs and more loads would cause, were all linear."""
        start = self._gather_held.T @ movement
        unknowns = conjugate_gradients(
            lambda unknowns: self._gather @ product(self.stiffnesses, self._spread @ unknowns),
            self._gather @ (loads - product(self.stiffnesses, start)),
            self._factor.solve,
        )
        return start + self._spread @ unknowns

    def gauge(self, weights: np.ndarray) -> Gauge:
        """From weights on the dofs."""
        weights = self._gather @ weights
        response = self._factor.solve(weights).astype(float)
        return Gauge(weights, response, response / (weights @ response))

    def spread(self, unknowns: np.ndarray) -> np.ndarray:
        return self._spread @ unknowns

    def residual(
        self, displacement: np.ndarray, loads: np.ndarray, duration: float
    ) -> tuple[np.ndarray, bool]:
        """The residual at the unknowns, and whether it is within the tolerance."""
        now = self._problem(displacement, loads, duration).evaluate(np.zeros(self._spread.shape[1]))
        return now.residual, now.error <= self._tolerance * now.force

    def find(
        self, guess: np.ndarray, loads: np.ndarray, duration: float, gauge: Gauge | None = None
    ) -> Outcome:
        """`guess` has the held dofs at their new values."""
        noise = self._rounding * np.linalg.norm(guess)
        tolerance = self._tolerance / (2 if gauge else 1)
        if gauge is not self._gauge:
            self._gauge = gauge
            self._secants.clear()
        problem = self._problem(guess, loads, duration, gauge)
        for count, now in enumerate(islice(self._iterates(problem), MOST_ITERATIONS)):
            if not np.isfinite(now.error + now.force):
                break
            if now.error <= max(tolerance * now.force * (1 if count else UNCORRECTED), noise):
                found = moved(guess, self._terms[0], now.unknowns)
                if self.structure.drag and self.structure.drag.inertia:
                    return Outcome(found, count)
                drift = (found - self.structure.displacement) @ self.free_motions
                return Outcome(found - self.free_motions @ drift, count)
        return Outcome(None, count + 1)

    def _problem(
        self, guess: np.ndarray, loads: np.ndarray, duration: float, gauge: Gauge | None = None
    ) -> Problem:
        applied, known = np.abs(loads).sum(), self.structure.largest_force
        shape = guess[self._factor.free] / (np.abs(guess).max() or 1.0)
        spread, reactions = self._terms

        def evaluate(unknowns: np.ndarray) -> Iterate:
            forces = self.structure.internal_forces(moved(guess, spread, unknowns), duration)
            residual, norm, work, reaction = unbalance(loads, forces, spread, reactions, shape)
            if gauge:
                residual = gauge.unheld(residual)
                norm, work = float(np.linalg.norm(residual)), residual @ shape
            force, error = max(known, (applied + reaction) / 2), max(norm, COHERENT * abs(work))
            return Iterate(unknowns, residual, error, force)

        def precondition(residual: np.ndarray) -> np.ndarray:
            return gauge.kept(self._factor.solve(residual)) if gauge else self._factor.solve(residual)

        reach = REACH * float((np.abs(guess) + np.abs(self.structure.displacement)).mean())
        return Problem(evaluate, precondition, reach)

    def _iterates(self, problem: Problem) -> Iterator[Iterate]:
        """The two methods take turns. Anderson's may stray, so only a new least residual is kept from it."""
        yield (now := problem.evaluate(np.zeros(self._spread.shape[1])))
        least = now.error
        while True:
            if self._age > self._lifetime or self._contact_has_changed():
                self._factorise()
            for new in islice(lbfgs(problem, now, self._secants), DESCENT):
                self._age += 1
                yield (now := new)
                least = min(least, now.error)
                if self._contact_has_changed():
                    break
            else:
                for new in anderson(problem, now, EXTRAPOLATION):
                    self._age += 1
                    yield new
                    if new.error < least:
                        now, least = new, new.error
                now = problem.evaluate(now.unknowns)  # the elements' stiffness is that of the last evaluation

    def _contact_has_changed(self) -> bool:
        """A penalty is so stiff that the iterations make up for only a few that the factor has wrong."""
        return self._age > SETTLING and any(
            np.count_nonzero(contact.closed != closed) > CHANGED * closed.sum()
            for contact, closed in zip(self.structure.contacts, self._closed, strict=True)
        )

    def _factorise(self) -> None:
        self.stiffnesses = [part.stiffness() for part in self.structure.parts]
        self._factor.factorise(self.stiffnesses)
        self._age, self._closed = 0, [contact.closed for contact in self.structure.contacts]
        self._secants.clear()
