"""Concrete Damaged Plasticity at a few points (Lubliner et al. 1989, Lee and Fenves 1998), as in Abaqus.

In effective stress, with mean m, Mises stress q and principal values σ₁ ≥ σ₂ ≥ σ₃:

    (1 - α) F = q + 3 α m + β ⟨σ₁⟩ - γ ⟨-σ₁⟩ - (1 - α) σc        β = (1 - α) σc / σt - (1 + α)
    G = √(rounding² + q²) + m tan ψ                              r = Σ ⟨σᵢ⟩ / Σ |σᵢ|
    Δκt = r Δε₁ᵖ        Δκc = -(1 - r) Δε₃ᵖ                       1 - d = (1 - st dc) (1 - sc dt)

G does not depend on the Lode angle, so the backward-Euler return only shrinks the deviator:
q = q_trial / (1 + x). The one unknown x is the root of F.
"""

import math
from typing import NamedTuple

import numpy as np

from mesosolver.fem.compiled import inner
from mesosolver.fem.lanes import Lanes, Mask, greater, lesser, some, sqrt, where
from mesosolver.fem.materials import Hardening, Plasticity
from mesosolver.fem.tensors import Tensor, extremes, split
from mesosolver.fem.vectors import largest, repeat

YIELD_TOLERANCE = 1e-7  # of the initial tensile strength


class Trial(NamedTuple):
    """The elastic predictor, and what the point brings to the increment."""

    mean: Lanes
    mises: Lanes
    largest: Lanes  # principal values of the deviator
    smallest: Lanes
    cracking: Lanes  # κt
    crushing: Lanes  # κc
    length: Lanes  # turns κt into the abscissa of the tension table


class Return(NamedTuple):
    """The state that a value of x leads to."""

    excess: Lanes  # F σt / σc, which is close to σ₁ - σt in tension
    largest: Lanes  # σ₁
    dilatation: Lanes  # the plastic change of volume
    cracking: Lanes
    crushing: Lanes
    damage: Lanes


@inner
def look_up(table: np.ndarray, plastic: Lanes) -> tuple[Lanes, Lanes]:
    """Stress and damage, linear between the rows and constant beyond the last."""
    stress, damage, furthest = repeat(table[0, 1]), repeat(table[0, 2]), largest(plastic)
    for row in range(len(table) - 1):
        if table[row, 0] >= furthest:
            break
        width = max(table[row + 1, 0] - table[row, 0], 1e-200)  # a table may jump
        passed = lesser(greater((plastic - table[row, 0]) * (1 / width), 0), 1)
        stress = stress + passed * (table[row + 1, 1] - table[row, 1])
        damage = damage + passed * (table[row + 1, 2] - table[row, 2])
    return stress, damage


@inner
def surely_elastic(law: Plasticity, tension: float, compression: float, stress: Tensor) -> bool:
    """Whether points that have never yielded are all inside the yield surface at any Lode angle."""
    mean, mises, _ = split(stress)
    beta = (1 - law.alpha) * compression / tension - (1 + law.alpha)
    bound = mean + 2 / 3 * mises
    opening = bound * where(bound > 0, max(beta, 0.0), law.gamma)
    return not some(~(mises + 3 * law.alpha * mean + opening < (1 - law.alpha) * compression))


@inner
def _attempt(law: Plasticity, tables: Hardening, trial: Trial, x: Lanes, tensile: Mask) -> Return:
    """`tensile` picks the branch of F for σ₁ > 0 or for σ₁ < 0, and continues it smoothly across zero."""
    shrink = 1 / (1 + x)
    mises = shrink * trial.mises
    dilatation = x * sqrt(law.rounding**2 + mises * mises) * (law.dilation / (3 * law.shear))
    mean = trial.mean - law.bulk * dilatation
    first, third = mean + shrink * trial.largest, mean + shrink * trial.smallest
    second = 3 * mean - first - third
    weight = 0.5 + 1.5 * mean / (abs(first) + abs(second) + abs(third) + 1e-300)

    flow = (1 - shrink) * (0.5 / law.shear)
    cracking = trial.cracking + weight * (flow * trial.largest + dilatation / 3)
    crushing = trial.crushing - (1 - weight) * lesser(flow * trial.smallest + dilatation / 3, 0)
    tension, cracked = look_up(tables.tension, cracking * trial.length)
    compression, crushed = look_up(tables.compression, crushing)
    tension = tension / (1 - cracked)
    ratio = tension * (1 - crushed) / compression

    slope = where(tensile, 1 - law.alpha - (1 + law.alpha) * ratio, law.gamma * ratio)
    excess = (ratio * (mises + 3 * law.alpha * mean) + slope * first) / (1 - law.alpha) - tension
    intact = 1 - (1 - law.tension_recovery * weight) * crushed
    intact = intact * (1 - (1 - law.compression_recovery * (1 - weight)) * cracked)
    return Return(excess, first, dilatation, cracking, crushing, 1 - intact)


@inner
def _root(
    law: Plasticity, tables: Hardening, trial: Trial, tensile: Mask, excess: Lanes, x: Lanes, sought: Mask
) -> tuple[Lanes, Return]:
    """Secant iterations from the guess x, kept inside a bracket. `excess` is the value at x = 0."""
    tolerance = YIELD_TOLERANCE * tables.tension[0, 1]
    low, high, last = repeat(0.0), repeat(math.inf), repeat(0.0)
    for iteration in range(100):
        state = _attempt(law, tables, trial, x, tensile)
        sought = sought & (abs(state.excess) > tolerance) & (high - low > 1e-14 * x)
        if not some(sought):
            break
        low, high = where(state.excess > 0, x, low), where(state.excess > 0, high, x)
        following = where(high < math.inf, (low + high) / 2, 4 * x)
        if iteration <= 8 or iteration % 2 == 0:
            secant = x - state.excess * (x - last) / (state.excess - excess)
            following = where((low < secant) & (secant < lesser(high, 100 * x)), secant, following)
        last, excess, x = x, state.excess, where(sought, following, x)
    return x, state


@inner
def return_map(
    law: Plasticity,
    tables: Hardening,
    stress: Tensor,
    cracking: Lanes,
    crushing: Lanes,
    length: Lanes,
    guess: Lanes,
) -> tuple[Lanes, Return, Tensor]:
    """From a trial stress: x, the new state, and the increment of plastic strain."""
    mean, mises, s = split(stress)
    first, third = extremes(s, mises)
    trial = Trial(mean, mises, first, third, cracking, crushing, length)
    tensile, x = mean + first > 0, repeat(0.0)
    state = _attempt(law, tables, trial, x, tensile)
    sought, excess = state.excess > YIELD_TOLERANCE * tables.tension[0, 1], state.excess
    x = where(sought, where((guess > 0) & (guess < 1e12), guess, excess / (abs(mean) + mises)), 0)
    while some(sought):
        x, state = _root(law, tables, trial, tensile, excess, x, sought)
        sought = sought & tensile & (state.largest < 0)  # these have returned to the other branch
        if some(sought):
            tensile = tensile & ~sought
            excess = _attempt(law, tables, trial, repeat(0.0), tensile).excess
    flow, swell = x / (1 + x) / law.shear, state.dilatation / 3
    normal = (flow / 2 * s[0] + swell, flow / 2 * s[1] + swell, flow / 2 * s[2] + swell)
    return x, state, (normal[0], normal[1], normal[2], flow * s[3], flow * s[4], flow * s[5])
