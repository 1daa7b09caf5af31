"""The figures for a paper, and the files that hold them."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from fracture.size_effect import SizeEffect
from orchestrator.campaign.provenance import material_values
from orchestrator.errors import InputError
from orchestrator.report import failure, size_effect
from orchestrator.report.catalogue import Catalogue
from orchestrator.report.files import export_figures
from orchestrator.report.side_view import side_view
from orchestrator.report.view import views
from orchestrator.specimens.registry import kinds
from orchestrator.store.fields import Block, Fields, Frame
from orchestrator.study.aggregate import Aggregate
from orchestrator.study.case import Case
from orchestrator.study.materials import Concrete
from orchestrator.study.study import parse_study
from surrogate.calibration.result import Estimate, Result

BEAM = {"model": "tpb", "depth": 100, "span": 400, "thickness": 45, "notch": 30, "length": 440}
WEDGE = {"model": "wedge", "width": 200, "height": 210, "thickness": 20, "notch": 90}
DOWN = (0, -1)


@pytest.mark.parametrize(
    ("keys", "supports", "loads", "labels"),
    [
        (BEAM, [-200, 200], {0: DOWN}, {"400", "440", "100", "30", "CMOD"}),
        (BEAM | {"rollers": 30}, [-200, 200], {0: DOWN}, {"400", "440", "100", "30", "CMOD"}),
        ({"model": "cube", "size": [60, 90, 60], "platens": 0.3}, [30], {30: DOWN}, {"60", "90"}),
        ({"model": "cylinder", "diameter": 60, "height": 120}, [30], {30: DOWN}, {"Ø60", "120"}),
        (
            {"model": "splitting", "diameter": 100, "length": 20, "strip": 12},
            [50],
            {50: DOWN},
            {"Ø100", "12"},
        ),
        (
            BEAM | {"model": "4pb", "load_span": 120},
            [-200, 200],
            {-60: DOWN, 60: DOWN},
            {"400", "440", "120", "100", "30", "CMOD"},
        ),
        (
            {"model": "tension", "size": [80, 120, 20], "notch": 15},
            [40],
            {40: (0, 1)},
            {"80", "120", "15", "CMOD"},
        ),
        (
            WEDGE,
            [-50, 50],
            {-50: DOWN, 50: DOWN, -20: (-1, 0), 20: (1, 0)},
            {"200", "210", "100", "40", "30", "90", "CMOD"},
        ),
    ],
)
def test_a_drawing_has_the_supports_loads_and_dimensions_of_its_keys(keys, supports, loads, labels, tmp_path):
    test = kinds()[keys["model"]].model_validate(keys | {"element_size": 10})
    drawing = test.drawing(Case("a", test, Concrete(aggregate=Aggregate(fraction=0))), tmp_path)
    assert [np.mean(place, axis=0)[0] for place in drawing.supports] == pytest.approx(supports)
    assert {
        round(np.mean(each.place, axis=0)[0]): tuple(np.sign(each.direction)) for each in drawing.loads
    } == loads
    assert {text.get_text() for text in side_view(drawing).draw().axes[0].texts} - {""} == labels


def two_bricks(cracking):
    """The left one cracks as `cracking` says, and the right one is crushed at the end."""
    points = np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1, 2)], float)
    block = Block("C3D8", np.array([0, 1, 4, 3, 6, 7, 10, 9]) + np.array([[0], [1]]), slice(0, 2))
    frames = tuple(
        Frame(time, 0 * points, {"DAMAGET": np.array([left, 0.2 * time]), "DAMAGEC": np.array([0, time**9])})
        for time, left in zip(np.linspace(0, 1, 6), cracking, strict=True)
    )
    return Fields(points, (block,), {}, frames)


@pytest.mark.parametrize(
    ("load", "cracking", "stages"),
    [
        ([0, 5, 9, 10, 6, 2], [0, 0.3, 0.5, 0.6, 0.9, 1], [[0, 0.2], [1, 0.6], [3, 1]]),
        ([0, 10, 8, 5.5, 3, 1], [0, 0.3, 0.5, 0.6, 0.9, 1], [[1, 0.2], [2, 0.6], [3, 1]]),
        ([0, 5, 8, 7, 9, 10], [0, 0.3, 0.5, 0.6, 0.9, 1], [[0, 0.2], [1, 0.4], [3, 1]]),
        ([0, 9.8, 10, 5.5, 3, 1], [0, 0.2, 0.3, 0.6, 0.9, 1], [[1, 0.4], [2, 0.6], [3, 1]]),
    ],
    ids=[
        "cracks before the peak",
        "no frame before the peak",
        "bears more once split",
        "cracks only at the peak",
    ],
)
def test_the_stages_are_the_first_crack_the_first_peak_and_the_end(load, cracking, stages):
    pictures = failure.pictures_of(two_bricks(cracking), np.linspace(0, 1, 6), np.array(load, float))
    assert pictures["stages"] == pytest.approx(np.array(stages))
    assert pictures[f"stage{stages[0][0]}_crack_solids_damage"].tolist() == [0.3]


def test_a_frame_after_a_sudden_drop_does_not_stand_for_the_peak():
    time, load = np.array([0, 0.4, 0.55, 0.56, 1]), np.array([0, 8, 10, 3, 1])
    pictures = failure.pictures_of(two_bricks([0, 0.3, 0.5, 0.9, 1, 1]), time, load)
    assert dict(pictures["stages"])[1] == pytest.approx(0.4)


def test_tension_and_crushing_are_told_apart_in_the_cut_and_in_3d():
    pictures = failure.pictures_of(two_bricks([0, 0, 0, 0, 0, 0.9]), np.array([0, 1]), np.array([0, 1]))
    assert pictures["crack_solids_crushed"].tolist() == [0, 1]
    image = imread(io.BytesIO(pictures["view_cracks"].tobytes()))
    left, right = (image[len(image) // 2, int(share * image.shape[1])] for share in (0.15, 0.85))
    assert left[0] - left[2] > 0.4
    assert right[2] - right[0] > 0.3


def test_each_material_value_is_marked_by_where_it_came_from(tmp_path):
    text = """
        parameters."mortar.ft" = [1.5, 7]
        itz.strength = 1.2
        tests.a = { model = "cube", element_size = 10, mortar.E = "25 GPa" }
        tests.b = { model = "cube", element_size = 10, cohesive = "none" }
    """
    study = parse_study(tmp_path / "study.toml", text, None)
    result = Result("adaptive", "", 1, parameters={"mortar.ft": Estimate(3.3, (1.5, 7))})
    a, b = (material_values(study, study.case(test, result.values), result) for test in "ab")
    found = [
        (each.value, each.origin)
        for each in (a["mortar.ft"], a["mortar.E"], b["mortar.E"], a["itz.strength"])
    ]
    assert found == [(3.3, "fitted"), (25e3, "stated"), (30e3, "assumed"), (1.2, "stated")]
    assert not {"itz.strength_ratio", "mortar.kink_stress", "old_mortar.E"} & a.keys()
    assert "itz.strength" not in b


def test_the_numbers_behind_the_fit_are_those_of_the_result(ensemble):
    results = ensemble()
    pictures = Catalogue.of(results).by_name
    numbers, prediction = (
        pictures["beam fit"].numbers().set_index("series"),
        results.conclusion.result.tests["beam"],
    )
    assert numbers.loc["band, high", "load (N)"].tolist() == prediction.high.tolist()
    assert numbers.loc["mean of 5 layouts", "cmod (mm)"].tolist() == prediction.x.tolist()
    assert numbers.loc["measured: b.csv", "load (N)"].max() == prediction.peak_measured
    assert dict(pictures["big fit"].numbers().to_numpy())["band, low"] == 950
    assert all(len(each.numbers()) for each in pictures.values())


def test_figures_are_exported_under_safe_names_and_no_file_of_the_users_is_lost(invented, tmp_path):
    results = invented(count=2, calibrated=False, text="/../=A", tests=2)
    bare = {name: replace(each, pictures={}) for name, each in results.conclusion.tests.items()}
    vars(results)["conclusion"] = replace(results.conclusion, tests=bare)
    (tmp_path / "mine.svg").write_text("mine")
    written = list(export_figures(results, tmp_path, "pdf"))
    assert [path.name for path in written[:2]] == ["beam-A-runs.pdf", "beam-A-runs.csv"]
    assert written[0].read_bytes().startswith(b"%PDF")
    assert pd.read_csv(written[1])["series"].nunique() == 2

    written = list(export_figures(results, tmp_path, "svg"))
    assert {path for path in tmp_path.iterdir() if path.is_file()} == {*written, tmp_path / "mine.svg"}
    written[0].write_text("edited")
    with pytest.raises(InputError, match="left as it is"):
        list(export_figures(results, tmp_path, "svg"))


def test_similar_beams_give_back_the_size_effect_law_that_made_their_peaks(invented, tmp_path):
    (plain,) = views(invented(count=2))

    def beam(depth, notch, strength):
        keys = {"depth": depth, "span": 3 * depth, "thickness": 20, "notch": notch * depth}
        test = kinds()["tpb"].model_validate(keys | {"element_size": 10})
        drawing = test.drawing(Case("a", test, Concrete(aggregate=Aggregate(fraction=0))), tmp_path)
        peak = strength * (20 * depth**2 / 6) / (3 * depth / 4)
        prediction = replace(plain.prediction, peak_simulated=peak)
        return replace(plain, findings=replace(plain.findings, drawing=drawing), prediction=prediction)

    tests = [beam(depth, 0.3, 4 / np.sqrt(1 + depth / 90)) for depth in (50, 100, 200)]
    tests += [beam(depth, 0, 3 * (1 + 25 / depth)) for depth in (50, 100, 200)]
    tests += [beam(depth, 0.5, 1) for depth in (50, 100)] + [beam(50, 0.15, 1)]
    notched, unnotched, pair = size_effect.series_of(tests)
    assert (notched.law.strength, notched.law.length) == pytest.approx((4, 90))
    assert (unnotched.law.strength, unnotched.law.length) == pytest.approx((3, 25))
    assert (pair.name, pair.law) == ("Span 3 D, notch 0.5 D", None)
    assert SizeEffect.fitted([50, 100, 200], [2, 2.1, 2.2], notched=True) is None
