import numpy as np
import pytest

from orchestrator.errors import InputError
from orchestrator.models.meshes.estimate import estimate
from orchestrator.models.meshes.mesh import Phase
from orchestrator.models.meshes.specimens import meshed_layout, phase_slice, specimen_mesh
from orchestrator.specimens.beam import BeamTest
from orchestrator.specimens.cube import CubeTest
from orchestrator.study.aggregate import Aggregate

BEAM = {"depth": 50, "span": 125, "thickness": 50, "notch": 25}
STONES = Aggregate(sizes=(4, 10))


def area(mesh, name):
    faces = mesh.nodes[np.hsplit(mesh.cohesives[name], 2)[0]]
    return np.linalg.norm(np.cross(faces, np.roll(faces, -1, axis=1)).sum(axis=1), axis=1).sum() / 2


@pytest.mark.parametrize("mesh_kind", ["voxels", "tetrahedra"])
def test_a_beam_has_its_own_dimensions_whatever_the_element_size(mesh_kind):
    beam = BeamTest(depth=93, span=202, thickness=40, notch=27.9, length=223, element_size=11, mesh=mesh_kind)
    mesh = specimen_mesh(beam, Aggregate(sizes=(15, 20), fraction=0.25))
    assert [mesh.nodes.min(axis=0).tolist(), mesh.nodes.max(axis=0).tolist()] == [
        [-111.5, 0, 0],
        [111.5, 93, 40],
    ]
    half = mesh.element_size / 2
    lines = {
        "SUPPORT_RIGHT": (101, 0),
        "MOUTH_RIGHT": (half, 0),
        "NOTCH_TIP": (half, 27.9),
        "HEAD_LINE": (half, 93),
    }
    for name, (x, y) in lines.items():
        nodes = mesh.nodes[mesh.node_sets[name]]
        assert np.abs(np.abs(nodes[:, :2]) - (x, y)).max() < 1e-6
        assert (nodes[:, 2].min(), nodes[:, 2].max()) == (0, 40)
    for name in "SUPPORT_LEFT", "SUPPORT_RIGHT":
        assert set(mesh.node_sets[name]) < set(mesh.node_sets[f"{name}_PATCH"])
    assert 0 < mesh.nodes[mesh.node_sets["FLANK_LEFT"], 1].mean() < 27.9


def test_bricks_over_the_notch_are_as_wide_as_the_cube_root_of_their_volume():
    mesh = specimen_mesh(BeamTest(**BEAM | {"thickness": 17}, element_size=7), Aggregate(fraction=0))
    corners = mesh.nodes[mesh.solids["MORTAR"]]
    edges = np.ptp(corners[np.abs(corners[..., 0].mean(axis=1)) < 1e-9], axis=1)
    assert edges[0, 1] != edges[0, 2]
    np.testing.assert_allclose(edges[:, 0], np.cbrt(edges.prod(axis=1)), rtol=1e-6)


@pytest.mark.parametrize("shape", ["spheres", "ellipsoids", "polyhedra"])
def test_a_seed_gives_one_specimen_at_any_element_size(shape):
    def stones(element_size, seed=1):
        aggregate = Aggregate(sizes=(4, 10), shape=shape, seed=seed)
        return (
            phase_slice(CubeTest(size=45, element_size=element_size), aggregate)["phases"] == Phase.AGGREGATE
        )

    at_coarse_centres = stones(1)[1::3, 1::3]
    assert (at_coarse_centres == stones(3)).mean() > 0.96
    assert (at_coarse_centres == stones(3, seed=2)).mean() < 0.7


def test_the_slice_of_tetrahedra_shows_the_circles_in_which_the_middle_plane_cuts_the_spheres():
    cube, aggregate = (
        CubeTest(size=100, element_size=8, mesh="tetrahedra"),
        Aggregate(sizes=(10, 20), voids=0),
    )
    layout = meshed_layout(cube, cube.body(cube.mould(aggregate)), aggregate)
    cut = phase_slice(cube, aggregate)
    x, y = np.meshgrid(*((cut[axis][1:] + cut[axis][:-1]) / 2 for axis in "xy"))
    distances = np.linalg.norm(
        np.stack([x, y, 50 + 0 * x])[..., None] - layout.centres[:, None, None], axis=0
    )
    inside = (distances < layout.sizes / 2).any(axis=-1)
    assert ((cut["phases"] == Phase.AGGREGATE) != inside).sum() < 0.005 * inside.sum()


@pytest.mark.parametrize(("mesh_kind", "element_size"), [("voxels", 6), ("voxels", 1.5), ("tetrahedra", 8)])
def test_the_area_ratio_restores_the_true_area_of_spheres(mesh_kind, element_size):
    cube = CubeTest(size=90, element_size=element_size, mesh=mesh_kind)
    mesh = specimen_mesh(cube, Aggregate(sizes=(14.9, 15.1), fraction=0.05, voids=0))
    true = 6 / 15 * 0.05 * 90**3
    assert area(mesh, "ITZ") > 1.04 * true
    assert area(mesh, "ITZ") * mesh.area_ratio == pytest.approx(true, rel=0.06)


@pytest.mark.parametrize(("mesh_kind", "element_size"), [("voxels", 2), ("tetrahedra", 6.5)])
def test_old_mortar_takes_its_share_of_the_recycled_stones(mesh_kind, element_size):
    cube = CubeTest(size=60, element_size=element_size, mesh=mesh_kind)
    mesh = specimen_mesh(cube, Aggregate(sizes=(10, 18), fraction=0.3, recycled=0.5, old_mortar=0.4))
    assert mesh.fractions["OLD_MORTAR"] == pytest.approx(0.3 * 0.5 * 0.4, abs=0.003)
    assert set(mesh.cohesives) == {"ITZ", "OLD_ITZ"}


def test_a_voxel_beam_sorts_its_interfaces_by_the_way_they_face():
    mesh = specimen_mesh(BeamTest(**BEAM, element_size=2.5), Aggregate(sizes=(4, 10), recycled=0.5))
    for name in "ITZ", "OLD_ITZ":
        across, along = (
            np.ptp(mesh.nodes[mesh.cohesives[each], 0], axis=1) for each in (name, f"{name}_ALONG")
        )
        assert not across.any() and along.all()


def test_no_stones_make_a_homogeneous_specimen():
    mesh = specimen_mesh(CubeTest(element_size=30), Aggregate(fraction=0))
    assert (mesh.fractions, mesh.cohesives, len(mesh.solids["MORTAR"])) == ({"MORTAR": 1}, {}, 125)


def test_the_remarks_tell_of_sieving_folding_and_a_small_specimen():
    assert not estimate(BeamTest(**BEAM, element_size=2.5), STONES).remarks
    mix = Aggregate(fraction=0.5, sizes=(5, 20, 40, 80), shares=(30, 30, 40), sieved_at=40)
    sieving, folding, voids, small = estimate(CubeTest(size=100, element_size=20), mix).remarks
    assert "from 50.0 % to 37.5 %" in sieving
    assert "20 mm" in folding and "folded" in folding and "voids" in voids
    assert "under three diameters" in small


@pytest.mark.parametrize("cohesive", ["interfaces", "everywhere"])
@pytest.mark.parametrize(("mesh_kind", "element_size"), [("voxels", 2.5), ("voxels", 5), ("tetrahedra", 4)])
def test_the_estimate_is_near_the_mesh(mesh_kind, element_size, cohesive):
    beam = BeamTest(**BEAM, element_size=element_size, mesh=mesh_kind, cohesive=cohesive)
    mesh, guess = specimen_mesh(beam, STONES), estimate(beam, STONES)
    counts = [sum(map(len, sets.values())) for sets in (mesh.solids, mesh.cohesives)]
    assert [guess.solids, guess.cohesives, guess.nodes] == pytest.approx([*counts, len(mesh.nodes)], rel=0.33)


@pytest.mark.parametrize(
    ("geometry", "aggregate", "message"),
    [
        (CubeTest(size=10_000, element_size=0.1), {}, "element_size.*limit"),
        (CubeTest(element_size=0.7, cohesive="everywhere"), {}, "element_size.*limit"),
        (CubeTest(element_size=1, mesh="tetrahedra"), {}, "element_size.*limit"),
        (CubeTest(size=450, element_size=15), {"sizes": (0.5, 80)}, "aggregate.sizes.*limit"),
        (
            CubeTest(size=(40, 300, 300), element_size=10),
            {"sizes": (20, 60)},
            "aggregate.sizes.*too large",
        ),
        (BeamTest(**BEAM, element_size=2.5), {"sizes": (5, 80)}, "80 mm is too large.*sieved_at"),
        (BeamTest(**BEAM, element_size=2.5, band=8), {"sizes": (4, 10)}, "too large for a band of 8 x"),
    ],
)
def test_what_cannot_be_built_is_refused(geometry, aggregate, message):
    with pytest.raises(InputError, match=message):
        specimen_mesh(geometry, Aggregate(**aggregate))


@pytest.mark.parametrize(
    ("section", "keys", "message"),
    [
        (BeamTest, BEAM | {"notch": 60, "element_size": 2}, "notch .* less than depth"),
        (BeamTest, BEAM | {"notch": 0.3, "element_size": 2}, "notch is a depth in mm"),
        (BeamTest, BEAM | {"element_size": 20}, "use 12.5 mm or less"),
        (BeamTest, BEAM | {"length": 100, "element_size": 2}, "length .* less than span"),
        (BeamTest, BEAM | {"band": 125, "element_size": 2}, "90 % of the span"),
        (CubeTest, {"size": [100, 200], "element_size": 5}, "one edge, or three"),
        (Aggregate, {"sizes": [16, 5]}, "rising order"),
        (Aggregate, {"sizes": [5, 20, 40], "shares": [0.5, 0.3]}, "add up to 0.8"),
        (Aggregate, {"sizes": [5, 20, 40], "passing": [100, 40, 0]}, "cumulative"),
        (Aggregate, {"sizes": [5, 20, 40], "passing": [0, 40, 80]}, "end at 1 or 100"),
        (Aggregate, {"sieved_at": 4}, "leaves no aggregate"),
    ],
)
def test_a_wrong_table_names_its_cause(section, keys, message):
    with pytest.raises(ValueError, match=message):
        section(**keys)
