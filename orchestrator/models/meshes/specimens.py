"""From a geometry and a mix to a mesh, of bricks or of tetrahedra."""

from dataclasses import replace

import numpy as np

from orchestrator.errors import InputError
from orchestrator.models.meshes import tetrahedra, voxels
from orchestrator.models.meshes.cohesive import insert_cohesives
from orchestrator.models.meshes.estimate import estimate
from orchestrator.models.meshes.geometry import Body, Geometry
from orchestrator.models.meshes.mesh import Mesh, Phase
from orchestrator.models.meshes.node_sets import Nodes
from orchestrator.models.meshes.remainder import remainder_bricks
from orchestrator.models.meshes.sampling import Voxels, sample_layout, sample_scan
from orchestrator.models.packing.grading import Grading
from orchestrator.models.packing.layout import Layout, core, pack
from orchestrator.models.packing.scan import Scan
from orchestrator.study.aggregate import Aggregate

_SLICE_VOXELS = 1e6


def specimen_mesh(geometry: Geometry, aggregate: Aggregate) -> Mesh:
    folded = estimate(geometry, aggregate).folded
    body = geometry.body(geometry.mould(aggregate))
    mesh = (_of_bricks if geometry.mesh == "voxels" else _of_tetrahedra)(geometry, body, aggregate)
    if not aggregate.image:
        _check_fraction(mesh, Grading.of(aggregate).fraction, folded)
    nodes = Nodes(mesh)
    return nodes.named(geometry.node_sets(nodes))


def phase_slice(geometry: Geometry, aggregate: Aggregate) -> dict[str, np.ndarray]:
    """Return the section at mid-thickness: `phases[row, column]` between the planes `y` and `x`.

    Bricks are shown as they are, and the stones of a mesh of tetrahedra on a fine grid.
    """
    body = geometry.body(geometry.mould(aggregate))
    if geometry.mesh == "tetrahedra":
        fine = geometry.model_copy(update={"element_size": (body.mould.volume / _SLICE_VOXELS) ** (1 / 3)})
        body = replace(body, grid=fine.body(body.mould).grid.with_middle_layer())
    phases = _sample(geometry, body, aggregate).phases[:, :, body.grid.shape[2] // 2].T
    x, y, _ = body.grid.planes
    if body.arms:
        x = np.concatenate([[-body.arms.end], x, [body.arms.end]])
        phases = np.pad(phases, [(0, 0), (1, 1)], constant_values=Phase.OUTER)
    return {"x": x, "y": y, "phases": phases}


def _of_bricks(geometry: Geometry, body: Body, aggregate: Aggregate) -> Mesh:
    grid, plain = body.grid, voxels.blank(body)
    sampled = voxels.without_crumbs(_sample(geometry, body, aggregate))
    solid = voxels.bricks(grid, sampled)
    if body.arms:
        solid = voxels.with_remainder(solid, remainder_bricks(body.arms, grid))
    mesh = insert_cohesives(solid, geometry.cohesive)
    if body.hinged:
        mesh = voxels.with_lengthwise_sets(mesh)
    filled = plain == Phase.MORTAR
    return replace(
        mesh,
        area_ratio=voxels.area_ratio(grid, sampled, plain, body.mould.open_ends),
        element_size=grid.element_size,
        fractions=_fractions(np.bincount(sampled.phases[filled], grid.volumes()[filled], len(Phase))),
    )


def _of_tetrahedra(geometry: Geometry, body: Body, aggregate: Aggregate) -> Mesh:
    layout = meshed_layout(geometry, body, aggregate)
    solid, area_ratio = tetrahedra.tetrahedra(body, geometry.element_size, layout, aggregate.old_mortar)
    volumes = np.bincount(solid.phases, tetrahedra.volumes(solid), len(Phase))
    volumes[[Phase.OUTER, Phase.PAD]] = 0
    volumes[Phase.VOID] = volumes.sum() * (voids := layout.fraction(layout.is_void)) / (1 - voids)
    return replace(
        insert_cohesives(solid, geometry.cohesive),
        area_ratio=round(area_ratio, 3),
        element_size=geometry.element_size,
        fractions=_fractions(volumes),
    )


def _sample(geometry: Geometry, body: Body, aggregate: Aggregate) -> Voxels:
    grid, plain = body.grid, voxels.blank(body)
    if aggregate.image:
        return sample_scan(Scan.open(aggregate, body.mould.size[1]), grid, plain)
    return sample_layout(meshed_layout(geometry, body, aggregate), grid, plain, aggregate.old_mortar)


def meshed_layout(geometry: Geometry, body: Body, aggregate: Aggregate) -> Layout:
    """All stones are packed before the small ones are dropped, so the rest lie alike in every mesh."""
    layout = (core if geometry.cored else pack)(aggregate, body.mould)
    return layout[layout.sizes >= geometry.smallest_stone]


def _check_fraction(mesh: Mesh, asked: float, folded: float) -> None:
    """Allow one point, or two elements in a mesh so small that they are more."""
    reached = folded + mesh.fractions.get("AGGREGATE", 0) + mesh.fractions.get("OLD_MORTAR", 0)
    elements = sum(len(cells) for name, cells in mesh.solids.items() if name != "OUTER")
    if abs(reached - asked) > max(0.01, 2 / elements):
        raise InputError(
            f"aggregate.fraction: this mesh reaches {reached:.3f}, not {asked:.3f}. Use smaller elements"
        )


def _fractions(volumes: np.ndarray) -> dict[str, float]:
    return {phase.name: round(float(volumes[phase] / volumes.sum()), 6) for phase in Phase if volumes[phase]}
