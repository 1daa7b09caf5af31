"""The factorisation against a dense solution, and its cuts against SciPy's maximum flow."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx, raises
from scipy import sparse
from scipy.sparse import csgraph

from mesosolver.errors import AnalysisError
from mesosolver.fem.cholesky import Cholesky
from mesosolver.fem.dissection import END, dissect
from mesosolver.fem.materials import Elasticity
from mesosolver.fem.solids import ElasticSolids
from mesosolver.fem.stiffness import Stiffness, dofs_of, product
from mesosolver.fem.team import Team
from tests.fem.single import CUBE


def solved(factor, matrix, load):
    """The factor is rounded to bytes, so each pass gains about two digits."""
    found = np.zeros_like(load)
    for _ in range(3):
        found += factor.basis @ factor.solve(factor.basis.T @ (load - matrix @ found))
    return found


@given(nodes=st.integers(4, 150), seed=st.integers(0, 1000), cpus=st.integers(1, 5))
def test_random_meshes_with_constraints(nodes, seed, cpus):
    random = np.random.default_rng(seed)
    points = random.integers(0, 8, (nodes, 3)).astype(float)  # with ties, and nodes that coincide
    distances = np.linalg.norm(points[:, None] - points, axis=2) - np.eye(nodes)
    dofs = dofs_of(distances.argsort(axis=1)[:, :3])
    roots = random.normal(size=(nodes, 9, 12))
    stiffness = Stiffness(dofs, np.arange(nodes), roots @ roots.mT, random.uniform(0.5, 2, nodes))
    dense = np.zeros((3 * nodes, 3 * nodes))
    np.add.at(dense, (dofs[:, :, None], dofs[:, None]), stiffness.scales[:, None, None] * stiffness.matrices)

    substitution = np.eye(3 * nodes)  # of the first four dofs, two follow others and two are held
    substitution[:2] = 0
    substitution[0, [4, -1]], substitution[1, -2] = (0.5, -2), 1
    factor = Cholesky([dofs], sparse.csr_array(substitution), np.arange(3, 3 * nodes), points, Team(cpus))
    factor.hold(np.array([2, 3]))
    factor.factorise([stiffness])
    load, basis = random.normal(size=3 * nodes), substitution[:, 4:]
    expected = basis @ np.linalg.solve(basis.T @ dense @ basis, basis.T @ load)
    assert solved(factor, dense, load) == approx(expected, abs=1e-4)

    factor.hold(np.array([2, 3, 5, 9]))
    factor.pin(np.array([5, 9]))
    basis = np.delete(basis, [1, 5], axis=1)
    expected = basis @ np.linalg.solve(basis.T @ dense @ basis, basis.T @ load)
    assert solved(factor, dense, load) == approx(expected, abs=1e-4)


def test_a_front_of_many_panels_and_a_matrix_that_is_not_positive():
    random, size = np.random.default_rng(0), 3 * 167
    root, load = random.normal(size=(size, 2 * size)), random.normal(size=size)
    dofs, matrix = dofs_of(np.arange(167)[None]), root @ root.T
    factor = Cholesky([dofs], sparse.eye_array(size).tocsr(), np.arange(size), random.random((167, 3)))
    factor.factorise([Stiffness(dofs, np.zeros(1, int), matrix[None], np.ones(1))])
    expected = np.linalg.solve(matrix, load)
    assert solved(factor, matrix, load) == approx(expected, abs=1e-4 * expected.max())
    with raises(AnalysisError, match="SINGULAR"):
        factor.factorise([Stiffness(dofs, np.zeros(1, int), -matrix[None], np.ones(1))])


def test_rounding_puts_no_false_strain_into_a_slender_beam():
    numbers = np.arange(61 * 5 * 5).reshape(61, 5, 5)
    points = np.indices(numbers.shape).reshape(3, -1).T.astype(float)
    bricks = np.column_stack(
        [numbers[x : 60 + x, y : 4 + y, z : 4 + z].ravel() for x, y, z in CUBE.astype(int)]
    )
    stiffness = ElasticSolids(np.arange(len(bricks)), bricks, points, Elasticity(2e4, 3e4)).stiffness()
    factor = Cholesky(
        [stiffness.dofs], sparse.eye_array(points.size).tocsr(), np.arange(75, points.size), points
    )
    factor.factorise([stiffness])
    load = np.tile([0.0, 1, 0], len(points))
    sag = factor.basis @ factor.solve(factor.basis.T @ load)
    assert sag @ product([stiffness], sag) == approx(sag @ load, rel=0.2)  # Clapeyron's theorem


def grid_graph(*sides):
    """Each node meets those of the bricks round it."""
    graph = sparse.eye_array(1)
    for side in sides:
        graph = sparse.kron(graph, sparse.diags_array([1.0] * 3, offsets=[-1, 0, 1], shape=(side, side)))
    return graph.toarray(), np.indices(sides).reshape(3, -1).T.astype(float)


def test_a_bar_is_first_cut_at_its_waist():
    graph, points = grid_graph(12, 4, 4)
    waist = (points[:, 0] == 7) & (points[:, 1:] < 2).all(axis=1)
    kept = (points[:, 0] != 7) | waist
    pieces = dissect(sparse.csr_array(graph[kept][:, kept]), points[kept])
    assert pieces[-1].nodes.tolist() == np.flatnonzero(waist[kept]).tolist()


@given(seed=st.integers(0, 1000))
def test_the_first_cut_is_as_small_as_a_maximum_flow(seed):
    graph, points = grid_graph(20, 3, 4)
    kept = np.random.default_rng(seed).random(len(points)) < 0.7
    graph, points = graph[kept][:, kept], points[kept] * [1, 0, 0]
    size, end = len(points), int(END * len(points))
    capacity = np.zeros((2 * size + 2,) * 2, np.int32)  # a node is an edge of capacity one
    capacity[:size, size:-2], capacity[size:-2, :size] = np.eye(size), size * graph
    capacity[-2, :end] = capacity[2 * size - end : -2, -1] = size
    flow = csgraph.maximum_flow(sparse.csr_array(capacity), 2 * size, 2 * size + 1).flow_value
    assume(flow)
    assert len(dissect(sparse.csr_array(graph), points)[-1].nodes) == flow
