"""Explicit steps, by central differences."""

import math
from functools import partial

import numpy as np

from mesosolver.deck.model import Model, Step
from mesosolver.engine import Recorder
from mesosolver.errors import AnalysisError
from mesosolver.fem.bulk_viscosity import LINEAR, QUADRATIC, BulkViscosity
from mesosolver.fem.inertia import Inertia, element_increments, scaling
from mesosolver.fem.loading import Loading
from mesosolver.fem.stiffness import product
from mesosolver.fem.structure import Structure

SAFETY = 0.95  # of the stable increment, for the error of the highest frequency
FEWEST_REPORTS, MOST_REPORTS = 200, 100_000  # in a step
DIVERGED = "THE SOLUTION HAS DIVERGED. THE ELEMENTS DEFORM TOO FAST FOR THE TIME INCREMENT"


class Motion:
    """The velocity is that of the half increment before the structure's displacement."""

    def __init__(self, model: Model, structure: Structure):
        self._structure, self._masses = structure, structure.masses(model)
        self._elastic = [group.stiffness() for group in structure.groups]
        self._increments = element_increments(structure, self._masses)
        self._factors, self._coefficients = np.ones(len(self._increments)), [LINEAR, QUADRATIC]
        self._velocity, self._forces = np.zeros((2, structure.size))
        self._last = 0.0

    def begin(self, step: Step, held: np.ndarray) -> float:
        """Return the longest stable increment. Scaled masses and the viscosity last until restated."""
        structure = self._structure
        for keyword in step.keywords:
            if keyword.name == "FIXED MASS SCALING":
                self._factors = scaling(keyword, self._increments)
            elif keyword.name == "BULK VISCOSITY":
                self._coefficients = keyword.values(LINEAR, QUADRATIC)
        self._inertia = Inertia(structure, (self._masses @ self._factors).repeat(3), held)
        own = self._increments * np.sqrt(self._factors)
        self._viscosity = BulkViscosity(structure, own, *self._coefficients)
        self._held, self._drive = held, structure.substitution[:, held]
        self._reactions = structure.condensation[held]
        # Stable while K Δt² / 4 + C Δt / 2 has no eigenvalue above the mass's. Any Δt gives a bound.
        size = 2 / math.sqrt(self._inertia.highest(partial(product, self._elastic)) or step.period**-2)
        return SAFETY * size / max(1, self._inertia.highest(partial(self._resistance, size)))

    def _resistance(self, size: float, shape: np.ndarray) -> np.ndarray:
        return size**2 / 4 * product(self._elastic, shape) + size / 2 * self._viscosity.linear_forces(shape)

    def resize(self, size: float) -> None:
        self._size, contacts = size, self._structure.contacts
        if contacts:
            masses = self._inertia.lightest(np.vstack([each.dofs[:, :3] for each in contacts]))
            ends = np.cumsum([len(each.dofs) for each in contacts])
            for each, part in zip(contacts, np.split(masses, ends[:-1]), strict=True):
                each.springs = part / size**2

    def advance(self, loads: np.ndarray, following: np.ndarray) -> None:
        """One increment, from these `loads` to the `following` displacements of the held dofs."""
        structure, inertia, size, held = self._structure, self._inertia, self._size, self._held
        span, before = (size + self._last) / 2, self._velocity
        damping = self._viscosity.forces(before)
        driven = self._drive @ (((following - structure.displacement[held]) / size - before[held]) / span)
        net = loads - self._forces - damping
        velocity = before + span * (driven + inertia.accelerations(net - inertia.masses * driven))
        if structure.contacts:
            pushes, predicted = np.zeros(structure.size), structure.displacement + size * velocity
            for contact in structure.contacts:
                contact.add_impulses(predicted, pushes)
            velocity -= span * inertia.accelerations(pushes)
            net -= pushes
        mean = span * (before + velocity) / 2
        reactions = self._reactions @ (inertia.masses * (velocity - before) / span - net)
        structure.work += loads @ mean + reactions @ mean[held]
        structure.damped += damping @ mean
        structure.reactions[held], structure.loads = reactions, loads
        structure.displacement = structure.displacement + size * velocity
        self._forces = structure.element_forces(structure.displacement, size, commit=True)
        self._velocity, self._last = velocity, size

    @property
    def kinetic_energy(self) -> float:
        return float(self._inertia.masses @ self._velocity**2) / 2


def integrate(model: Model, structure: Structure, loading: Loading, recorder: Recorder) -> None:
    motion = Motion(model, structure)
    for step in model.steps:
        loading.begin(step, structure.displacement)
        stable = motion.begin(step, loading.held)
        recorder.begin_step(step, structure)
        reports = _reports(step, stable)
        between = math.ceil(step.period / reports / stable)
        motion.resize(size := step.period / (reports * between))
        # Abaqus/Explicit ignores a jump in a prescribed displacement.
        offset = structure.displacement[loading.held] - loading.displacements(0)
        for report in range(reports):
            for count in range(report * between, (report + 1) * between):
                motion.advance(
                    loading.loads(count * size), offset + loading.displacements((count + 1) * size)
                )
            structure.kinetic = motion.kinetic_energy
            if not math.isfinite(structure.kinetic):
                raise AnalysisError(DIVERGED)
            recorder.increment(step.period * (report + 1) / reports, structure, between)


def _reports(step: Step, stable: float) -> int:
    """How often the recorder is called: as often as any output is due, but not between increments."""
    wanted = [FEWEST_REPORTS]
    for schedule in (output.schedule for output in step.outputs):
        interval = schedule.number("TIME INTERVAL", 0.0) or schedule.number("FREQUENCY", 0.0) * stable
        wanted.append(math.ceil(step.period / interval - 1e-6) if interval else 0)
    return min(max(wanted), MOST_REPORTS, math.ceil(step.period / stable))
