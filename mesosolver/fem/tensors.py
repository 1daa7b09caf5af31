"""Symmetric tensors as tuples in the order 11, 22, 33, 12, 13, 23, which kernels keep in registers.

Shear strains are engineering strains, so that work is the plain dot product of stress and strain.
"""

import numpy as np

from mesosolver.fem.compiled import inner
from mesosolver.fem.lanes import Lanes, greater, lesser, sqrt
from mesosolver.fem.vectors import DOUBLES, read, repeat, write

Tensor = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]

# cos(2/3 arccos t) from t = 0 to 1, to within rounding. Its even and odd terms are summed side by side.
_TRISECTION = np.polynomial.Chebyshev.interpolate(lambda t: np.cos(2 / 3 * np.arccos(t)), 17, (0, 1))
_TERMS = np.polynomial.chebyshev.cheb2poly(_TRISECTION.coef)[::-1].reshape(-1, 2).copy()


@inner
def load(array: np.ndarray, at: int) -> Tensor:
    return (
        read(array, at),
        read(array, at + DOUBLES),
        read(array, at + 2 * DOUBLES),
        read(array, at + 3 * DOUBLES),
        read(array, at + 4 * DOUBLES),
        read(array, at + 5 * DOUBLES),
    )


@inner
def store(array: np.ndarray, at: int, a: Tensor) -> None:
    for component, lanes in enumerate(a):
        write(array, at + component * DOUBLES, lanes)


@inner
def scaled(x: Lanes, a: Tensor) -> Tensor:
    return x * a[0], x * a[1], x * a[2], x * a[3], x * a[4], x * a[5]


@inner
def combine(x: Lanes, a: Tensor, y: Lanes, b: Tensor) -> Tensor:
    """x a + y b"""
    return (
        x * a[0] + y * b[0],
        x * a[1] + y * b[1],
        x * a[2] + y * b[2],
        x * a[3] + y * b[3],
        x * a[4] + y * b[4],
        x * a[5] + y * b[5],
    )


@inner
def dot(a: Tensor, b: Tensor) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]


@inner
def hooke(bulk: float, shear: float, e: Tensor) -> Tensor:
    lame = (bulk - 2 / 3 * shear) * (e[0] + e[1] + e[2])
    return (
        lame + 2 * shear * e[0],
        lame + 2 * shear * e[1],
        lame + 2 * shear * e[2],
        shear * e[3],
        shear * e[4],
        shear * e[5],
    )


@inner
def split(stress: Tensor) -> tuple[Lanes, Lanes, Tensor]:
    """The mean stress, the Mises stress and the deviator."""
    mean = (stress[0] + stress[1] + stress[2]) / 3
    s = (stress[0] - mean, stress[1] - mean, stress[2] - mean, stress[3], stress[4], stress[5])
    return mean, sqrt(1.5 * (dot(s, s) + s[3] * s[3] + s[4] * s[4] + s[5] * s[5])), s


@inner
def extremes(s: Tensor, mises: Lanes) -> tuple[Lanes, Lanes]:
    """The largest and smallest principal values of a deviator, from its Lode angle."""
    determinant = (
        s[0] * (s[1] * s[2] - s[5] * s[5]) + s[3] * (2 * s[4] * s[5] - s[2] * s[3]) - s[1] * s[4] * s[4]
    )
    lode = 27 * determinant / greater(mises * mises * mises, 1e-300)
    t = sqrt(lesser(greater(2 + lode, 0), 4)) - 1  # 2 cos(3θ / 2) - 1
    odd = even = repeat(0.0)
    for term in range(len(_TERMS)):
        odd, even = odd * (t * t) + _TERMS[term, 0], even * (t * t) + _TERMS[term, 1]
    cosine = lesser(odd * t + even, 1)
    return 2 / 3 * mises * cosine, mises / -3 * (cosine + sqrt(3 * (1 - cosine) * (1 + cosine)))
