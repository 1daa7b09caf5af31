"""From an answer to its use: the concrete, its card, and predictions."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mesofit
import orchestrator
from fracture import cdp
from fracture.beam import Beam, bend
from fracture.softening import Softening
from orchestrator import InputError
from orchestrator.campaign import conclude, prediction
from orchestrator.campaign.plan import Plan
from orchestrator.campaign.sources import Source
from orchestrator.folder import OutputFolder
from orchestrator.models import crack_fit
from orchestrator.models.card import Figure, WholeConcrete, structural_card
from orchestrator.store.journal import writing
from orchestrator.study.study import load_study
from surrogate.calibration.result import Estimate, Result

CONCRETE = WholeConcrete(
    {"E": Figure(33e3, "MPa"), "fc": Figure(40, "MPa")},
    Softening("linear", 3, 0.09),
    0.2,
    2.4e-9,
    tested=True,
)
LARGE = """
[tests.large]
model = "tpb"
depth = 120
span = 480
thickness = 40
notch = 40
element_size = 10
measured = "5 kN"

[tests.cube]
model = "cube"
size = 60
element_size = 10
"""


def rows(card, keyword):
    block = re.search(rf"^\*{keyword}.*\n((?:[^*].*\n)+)", card, re.MULTILINE)[1]
    return np.array([line.split(",") for line in block.splitlines()], float)


@pytest.mark.parametrize("size", [10, 80])
@pytest.mark.parametrize(("system", "pascals", "density"), [("N-mm", 1, 2.4e-9), ("SI", 1e6, 2400)])
def test_an_element_of_the_card_dissipates_the_fracture_energy(size, system, pascals, density):
    card = structural_card(CONCRETE, size, system, [])["inp"]
    assert card.count("*MATERIAL") == 1 and "\n*MATERIAL, NAME=CONCRETE\n" in card
    assert "TYPE=DISPLACEMENT" not in card
    stress, strain = rows(card, "CONCRETE TENSION STIFFENING").T
    assert (stress[0], size * np.trapezoid(stress, strain)) == pytest.approx((3 * pascals, 0.09 * pascals))
    assert rows(card, "CONCRETE COMPRESSION HARDENING")[:, 0].max() == pytest.approx(40 * pascals)
    assert (rows(card, "DENSITY")[0, 0], rows(card, "ELASTIC")[0, 0]) == pytest.approx(
        (density, 33e3 * pascals)
    )
    for side, table in ("tension", "TENSION STIFFENING"), ("compression", "COMPRESSION HARDENING"):
        damage = rows(card, f"CONCRETE {side.upper()} DAMAGE")
        cdp.check_tables(side, rows(card, f"CONCRETE {table}"), damage, 33e3 * pascals, explicit=True)


def test_the_cards_script_holds_the_same_tables_and_is_python_2(python2, tmp_path):
    texts = structural_card(CONCRETE, 50, "N-mm", ["A remark."])
    (tmp_path / "card.py").write_text(texts["py"])
    subprocess.run([python2, "-m", "py_compile", tmp_path / "card.py"], check=True)
    data = [line for line in texts["inp"].splitlines() if "," in line and not line.startswith("*")]
    assert len(data) > 10 and all(f"({line})" in texts["py"] for line in data)
    assert texts["inp"].startswith("** A remark.") and texts["py"].startswith("# A remark.")


@pytest.mark.parametrize(
    ("size", "words"), [(300, "at most 260 mm"), (0.05, "in mm"), (float("nan"), "in mm")]
)
def test_an_element_that_no_crack_band_suits_is_refused(size, words):
    """One element of 2 E Gf / ft² = 660 mm snaps back."""
    with pytest.raises(InputError, match=words):
        structural_card(CONCRETE, size, "SI", [])


def test_a_study_of_elements_too_large_for_a_crack_band_is_not_ready(tmp_path, command):
    beam = "depth = 2000\nspan = 8000\nthickness = 400\nnotch = 600\nelement_size = 200"
    (tmp_path / "study.toml").write_text(f'aggregate.fraction = 0\n[tests.deep]\nmodel = "tpb"\n{beam}')
    for words in (command(each, tmp_path / "study.toml", "--solver", "mock") for each in ("check", "run")):
        assert "tests.deep.element_size = 200 mm is too large" in words and "ready" not in words


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, write_study, command):
    study = write_study(
        tmp_path_factory.mktemp("fitted"), 'measured = "beam.csv"', more="[calibration]\nlayouts = 1"
    )
    (study.parent / "new.toml").write_text(LARGE)
    for words in (
        ("predict", study, study.parent / "new.toml"),
        ("export", study, "--card", "--element-size", 20),
    ):
        assert "Run `mesofit run`" in command(*words, fails=True)
    for words in ["report"], ["export"], ["export", "--fields"], ["export", "--odb"]:
        assert "`mesofit run`" in command(*words, study, fails=True)
    command("run", study)
    assert "Run `mesofit predict`" in command("report", study, "--prediction", "new.toml", fails=True)
    assert "--solver builtin" in command("export", study, "--fields", fails=True)
    return study


def test_the_result_has_the_concrete_that_made_the_measurement(fitted, command):
    """The curve is a cohesive crack's with ft = 2.8 MPa and Gf = 0.06 N/mm, and nothing tells fc."""
    result = json.loads((fitted.parent / "study-results/result.json").read_text())
    concrete = result["concrete"]
    for name, truth in {"ft": 2.8, "Gf": 0.06}.items():
        assert concrete[name]["value"] == pytest.approx(truth, rel=0.15)
        assert concrete[name]["interval"][0] < truth < concrete[name]["interval"][1]
    assert concrete["fc"]["interval"][1] > 2 * concrete["fc"]["interval"][0]
    assert 0.04 < result["tests"]["beam"]["work_of_fracture"]["value"] < 0.06

    assert (
        f"{concrete['ft']['value']:.3g}\u00a0MPa" in (fitted.parent / "study-results/report.html").read_text()
    )

    command("export", fitted, "--figures", "none")
    table = pd.read_csv(fitted.parent / "study-results/export/concrete.csv", index_col="property")
    assert list(table.loc["Gf", ["low", "high"]]) == pytest.approx(concrete["Gf"]["interval"])
    assert table.value["beam.K_unstable"] == pytest.approx(result["tests"]["beam"]["K_unstable"]["value"])

    command("export", fitted, "--card", "--element-size", 20, "--units", "si")
    card = (fitted.parent / "study-results/export/concrete.inp").read_text()
    assert card.startswith("** A DRY RUN")
    assert rows(card, "CONCRETE TENSION STIFFENING")[0, 0] == pytest.approx(1e6 * concrete["ft"]["value"])


def test_a_finished_study_does_not_fit_the_measured_crack_again(fitted, monkeypatch):
    before = json.loads((fitted.parent / "study-results/result.json").read_text())
    monkeypatch.delattr(crack_fit, "fit_crack")
    assert orchestrator.run(fitted)["tests"] == before["tests"]


def test_a_replay_keeps_the_virtual_tests_or_says_that_it_has_none(bench, write_study, tmp_path, monkeypatch):
    def run(solver):
        return orchestrator.run(
            write_study(tmp_path, 'measured = "beam.csv"', solver), tmp_path / next(folders)
        )

    folders, replay = iter("abc"), 'name = "replay"\nsource = "a/results.h5"'
    with monkeypatch.context() as patch:
        patch.setattr(conclude, "whole_concrete", lambda *_: CONCRETE)
        first = run('name = "builtin"')
    again = run(replay)
    assert again["concrete"] == first["concrete"] and "mixing rules" not in str(again["cautions"])

    with writing(OutputFolder(tmp_path / "a")) as store:  # As if it had been killed before its conclusion.
        (campaign,) = store.records.campaigns.values()
        store.commit(replace(campaign, conclusion=""))
    assert "mixing rules and not from virtual tests, since a replay" in run(replay)["cautions"][-1]


def test_a_mixing_rule_of_stated_values_claims_no_interval(write_study, tmp_path):
    stated = "[mortar]\nfc = 50\nE = 28000\n[itz]\nstrength_ratio = 0.5\nGf_ratio = 0.25"
    study = load_study(write_study(tmp_path, 'measured = "beam.csv"', more=stated))
    estimates = {"mortar.ft": Estimate(3, (2, 5)), "mortar.Gf": Estimate(0.06, (0.04, 0.12))}
    result = Result("adaptive", "", 1, parameters=estimates, samples=np.linspace([2.5, 0.05], [3.5, 0.07], 9))
    figures = conclude.whole_concrete(Source(Plan.of(study, tmp_path)), result).figures
    assert figures["fc"].interval is None and figures["ft"].interval is not None


def test_a_prediction_is_of_the_answer_and_its_band_of_what_that_leaves_open(fitted, command):
    before = (fitted.parent / "study-results/result.json").read_bytes()
    printed = json.loads(command("predict", fitted, fitted.parent / "new.toml", "--json"))
    large, cube = printed["tests"].values()
    beam = Beam(depth=120, span=480, thickness=40, notch=40)
    peak = bend(beam, 35e3, *Softening("hordijk", 2.8, 0.06).polyline()).load.max()
    assert large["peak_simulated"] == pytest.approx(peak, rel=0.08)
    assert 0.6 * peak < large["peak_interval"][0] < peak < large["peak_interval"][1] < 1.4 * peak
    assert (large["unit"], cube["unit"]) == ("N", "MPa")
    assert cube["peak_interval"][1] > 2 * cube["peak_interval"][0]
    assert printed["cautions"][0].startswith('The prediction of "large" FAILED')
    assert (fitted.parent / "study-results/result.json").read_bytes() == before

    own, which = fitted.parent / "study-results/predictions/new", ("--prediction", fitted.parent / "new.toml")
    assert json.loads((own / "result.json").read_text())["method"] == "prediction"
    assert "<h1>Prediction " in (own / "report.html").read_text()
    assert "changed" not in command("export", fitted, *which, "--figures", "none")
    origins = pd.read_csv(own / "export/materials.csv", index_col=["test", "name"]).origin["large"]
    assert (origins["mortar.ft"], origins["mortar.E"]) == ("fitted", "assumed")
    (other := fitted.parent / "other").mkdir()
    (other / "new.toml").write_text(LARGE.replace("notch = 40", "notch = 50"))
    assert "have changed" in command(
        "export", fitted, "--prediction", other / "new.toml", "--figures", "none"
    )


def test_an_answer_without_a_posterior_is_still_marked_as_fitted(fitted, tmp_path, monkeypatch):
    found = orchestrator.open_results(fitted.parent / "study-results").conclusion
    bare = replace(found, result=replace(found.result, method="svr-hgwo", samples=None, draws={}))
    monkeypatch.setattr(prediction, "present_answer", lambda *_: bare)
    cube = {"model": "cube", "size": 60, "element_size": 10}
    tests = {"same": cube, "other": cube | {"mortar": {"ft": 3}}}
    forecast = prediction.Forecast.of(
        load_study(fitted), OutputFolder(tmp_path), tmp_path / "new.toml", tests
    )
    forecast.run()
    origins = mesofit.open_results(forecast.folder.path).materials.origin.unstack("test")
    assert origins.loc["mortar.ft"].to_dict() == {"same": "fitted", "other": "stated"}
    assert set(origins.loc["mortar.Gf"]) == {"fitted"}


def test_the_answer_of_a_study_that_has_changed_is_not_handed_over(fitted, command, tmp_path):
    study = shutil.copytree(fitted.parent, tmp_path / "copy") / "study.toml"
    (tmp_path / "mix.toml").write_text(f"mortar.ft = 3\n{LARGE}")
    assert "mortar: this file holds only" in command("predict", study, tmp_path / "mix.toml", fails=True)
    study.write_text(study.read_text().replace("fraction = 0.25", "fraction = 0.3"))
    for words in (
        ("predict", study, study.parent / "new.toml"),
        ("export", study, "--card", "--element-size", 20),
    ):
        assert "has changed" in command(*words, fails=True)
