"""The kernels' short cuts against NumPy's own linear algebra."""

import numpy as np
from pytest import approx

from mesosolver.fem.compiled import kernel
from mesosolver.fem.iterations import MEMORY, Secants
from mesosolver.fem.plasticity import look_up
from mesosolver.fem.tensors import extremes, load, split
from mesosolver.fem.vectors import DOUBLES, read, write


@kernel
def principal(stresses):
    mean, mises, deviator = split(load(stresses, 0))
    largest, smallest = extremes(deviator, mises)
    values = np.empty((2, DOUBLES))
    write(values, 0, mean + largest)
    write(values, DOUBLES, mean + smallest)
    return values.T


def test_principal_stresses_are_the_eigenvalues():
    meridians = np.outer(np.linspace(-3, 4, DOUBLES), np.eye(6)[0])
    for stresses in [*np.random.default_rng(0).normal(size=(25, DOUBLES, 6)), meridians / 4]:
        values = np.linalg.eigvalsh(stresses[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]])
        close = 1e-10 if stresses[:, 1].any() else 1e-6
        assert principal(stresses.T.copy()) == approx(values[:, [2, 0]], abs=close)


@kernel
def looked_up(table, plastic):
    values = np.empty((2, DOUBLES))
    for row, lanes in enumerate(look_up(table, read(plastic, 0))):
        write(values, DOUBLES * row, lanes)
    return values


def test_a_table_is_interpolated_across_a_jump_and_is_constant_beyond_its_ends():
    table = np.array([[0, 3, 0], [1, 2, 0.1], [1, 1, 0.5], [4, 0.5, 0.9]])
    for plastic in np.linspace(-1, 6.3, DOUBLES), np.linspace(0, 1.1, DOUBLES):
        expected = [np.interp(plastic, table[:, 0], column) for column in table.T[1:]]
        assert looked_up(table, plastic) == approx(np.array(expected))


def test_the_secants_give_the_bfgs_update_of_the_last_pairs():
    random, size = np.random.default_rng(0), 40
    steps, residual = random.normal(size=(MEMORY + 3, size)), random.normal(size=size)
    changes, secants, inverse = steps * random.uniform(1, 3, size), Secants(size), np.eye(size) / 2
    for step, change in zip(steps, changes, strict=True):
        secants.append(step, change, step @ change)
    for step, change in zip(steps[-MEMORY:], changes[-MEMORY:], strict=True):
        projection = np.eye(size) - np.outer(step, change) / (step @ change)
        inverse = projection @ inverse @ projection.T + np.outer(step, step) / (step @ change)
    assert secants.direction(residual, lambda x: x / 2) == approx(inverse @ residual, abs=1e-5)
