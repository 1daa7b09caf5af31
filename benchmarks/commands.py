"""Time every command and public function from a new process, on small and large inputs.

Name groups to time only those: beam, dam-beam, sweep, series, shapes, fields, files, strength, functions.
"""

import csv
import random
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import MESOFIT, cost

ROOT = Path(__file__).parents[1]
WORK = ROOT / "benchmarks/.work/commands"
MIXES = ROOT.parent / "shared/data/mixes/rac_jayasuriya2021.csv"
NO_FIGURES = "--figures", "none"
MOCK = ("--solver", "mock")
SWEEP = """
[parameters]
"mortar.E" = ["15 GPa", "45 GPa"]
"mortar.ft" = [1.5, 7]
"mortar.Gf" = [0.02, 0.2]
"itz.strength_ratio" = [0.3, 0.9]

[aggregate]
fraction = 0.35
sizes = [5, 12]

[tests.beam]
model = "tpb"
depth = 75
span = 300
thickness = 40
notch = 25
element_size = 4

[design]
kind = "lhs"
runs = 1000
"""
SERIES = """
import mesofit, numpy as np
from pathlib import Path
from fracture.beam import Beam, bend
from fracture.softening import Softening

random, tests = np.random.default_rng(0), {}
for depth in np.geomspace(60, 180, sizes).round().tolist():
    beam = dict(depth=depth, span=3 * depth, thickness=45, notch=0.35 * depth)
    files = [f"{depth:g}-{number}.csv" for number in range(replicates)]
    for file in files:
        law = Softening("hordijk", *random.normal(1, 0.05, 2) * [2.9, 0.085]).polyline()
        cmod = np.linspace(0, 0.3, 20_000)
        load = np.interp(cmod, *bend(Beam(**beam), 34e3, *law, cmod=0.3).against("cmod"))
        load += random.normal(0, 0.005 * load.max(), len(load))
        np.savetxt(Path(work, file), np.c_[cmod, load], "%.6f", ",", header="cmod_mm,load_N", comments="")
    tests[f"d{depth:g}"] = beam | dict(model="tpb", element_size=6, measured=files)
ranges = {"mortar.E": [15e3, 45e3], "mortar.ft": [1.5, 7], "mortar.Gf": [0.02, 0.2]}
path = Path(work, "study.toml")
path.write_text(mesofit.Study(path, parameters=ranges, tests=tests, solver={"name": "mock"}).to_toml())
"""
WEDGE = """
[tests.wedge]
model = "wedge"
width = {0}
height = {0}
thickness = {1}
notch = {2}
element_size = {3}
"""
POLYHEDRA = """
[aggregate]
shape = "polyhedra"
fraction = 0.33
sizes = [6, 19]

[solver]
name = "mock"
"""
ELASTIC = """
[tests.prism]
model = "modulus"
size = 72
element_size = {}

[calibration]
layouts = 1

[solver]
name = "builtin"
"""
IN_TURN = """
import sys, time

for statement in sys.argv[1:]:
    start = time.process_time()
    exec(statement)
    print(f"{statement}: {time.process_time() - start:.3f} s of CPU", flush=True)
"""
TABLES = "runs, curves, parameters, units, values, cautions, samples, tests, assumptions, materials, concrete"
OF_A_FIT = [
    "study = load_study(path)",
    "tables = study.tables; Study(path, **tables)",
    "study.changed(mortar={'nu': 0.21})",
    "study.to_toml()",
    "study.measured('d60')",
    "read_lab_file(Path(path).with_name('60-0.csv'))",
    "results = study.results()",
    "results = open_results(results.folder)",
    *(f"results.{name}" for name in ["finished", "campaign", "conclusion", *TABLES.split(", ")]),
    "results.curve(results.runs.index[0]), results.trials('d60')",
    "results.card(20), results.card(20, script=True)",
    "figures = results.figures",
    "figures['d60 fit']",
    "[figures.numbers(name) for name in figures]",
    "study.run()",
    "study.predict(Path(path).with_name('new.toml'))",
]
OF_FIELDS = [
    "solution = load_study(path).solve()",
    "solution.peak, solution.curve",
    "solution.fields()",
    "results = load_study(path).results()",
    "results.fields('prism')",
    "Fields.read(next(results.folder.rglob('fields.zip')))",
]
FUNCTIONS = {
    "minimize, {} dimensions": ((2, 200), "surrogate.minimize(lambda x: x @ x, [(-3, 5)] * n, seed=0)"),
    "TunedSVR, {} rows": ((100, 2000), "learn(surrogate.TunedSVR(random_state=0), n)"),
    "RVM, {} rows": ((100, 5000), "learn(surrogate.RVM(), n)"),
    "calibrate, {} parameters": ((2, 10), "surrogate.calibrate(humps, *problem(n))"),
}
INPUTS = """
import numpy as np, surrogate

def learn(model, n):
    from sklearn.datasets import make_friedman1
    from surrogate.measures import score
    X, y = make_friedman1(n, noise=1, random_state=0)
    score(y, model.fit(X, y).predict(X))

def humps(values):
    x = np.linspace(0, 1, 400)
    places = np.linspace(0.05, 0.5, len(values))
    return x, sum(value * x / at * np.exp(-((x / at) ** 2)) for value, at in zip(values.values(), places))

def problem(n):
    bounds = {f"p{i}": (0.5, 2) for i in range(n)}
    return bounds, humps(dict.fromkeys(bounds, 1.2))
"""


def show(label: str, *command: object) -> None:
    spent = cost(*command)
    print(f"{label}: {spent.wall:.2f} s, {spent.cpu:.2f} s of CPU, {spent.megabytes:.0f} MB", flush=True)


def mesofit(label: str, *words: object) -> None:
    show(label, MESOFIT, *words)


def python(label: str, script: str) -> None:
    show(label, sys.executable, "-c", script)


def in_turn(study: Path, statements: list[str]) -> None:
    """Time calls in one process, after its imports. The jobs that they start are not counted."""
    first = f"from pathlib import Path; from mesofit import *; path = '{study}'"
    subprocess.run([sys.executable, "-c", IN_TURN, first, *statements], check=True)


def whole_study(study: Path, work: Path) -> None:
    out, bundle = work / "out", work / "bundle"
    mesofit("check", "check", study, *MOCK)
    mesofit("render", "render", study, *MOCK, "--out", bundle, "--results", work / "carried")
    mesofit("run --detach", "run", study, *MOCK, "--out", work / "cancelled", "--detach")
    mesofit("cancel", "cancel", study, "--out", work / "cancelled")
    mesofit("run", "run", study, *MOCK, "--out", out)
    mesofit("run, finished", "run", study, *MOCK, "--out", out)
    for words in ["status"], ["report"], ["export", *NO_FIGURES], ["export", "--xlsx", *NO_FIGURES]:
        mesofit(" ".join(words), *words, study, "--out", out)
    for manifest in bundle.glob("*/run.json"):
        shutil.copytree(out / "jobs" / manifest.parent.name, manifest.parent, dirs_exist_ok=True)
    mesofit("import", "import", study, bundle, *MOCK, "--out", work / "carried")
    python("orchestrator.run, finished", f"import orchestrator as o; o.run('{study}', '{out}', 'mock')")
    python("open_results", f"import orchestrator as o; r = o.open_results('{out}'); r.runs, r.curves")


def sweep(work: Path) -> None:
    (work / "study.toml").write_text(SWEEP)
    whole_study(work / "study.toml", work)


def series(work: Path) -> None:
    """Simulated beams of several sizes, with noisy replicates, from the fit to its uses."""
    for sizes, replicates in (1, 2), (6, 5):
        print(f"## {sizes} sizes of {replicates} replicates")
        (folder := work / str(sizes)).mkdir()
        study, new = folder / "study.toml", folder / "new.toml"
        cost(sys.executable, "-c", f"work, sizes, replicates = '{folder}', {sizes}, {replicates}\n{SERIES}")
        new.write_text(WEDGE.format(100, 50, 45, 6))
        for words in ["check"], ["run"], ["run"], ["report"], ["export"], ["export", "--element-size", "20"]:
            mesofit(" ".join(words), *words, study)
        mesofit("predict", "predict", study, new)
        in_turn(study, OF_A_FIT)


def shapes(work: Path) -> None:
    """One wedge-splitting specimen with polyhedral aggregate, and nothing to fit."""
    for dimensions in (100, 50, 45, 6), (240, 120, 110, 3):
        print(f"## {dimensions[0]} mm")
        study = work / f"wedge{dimensions[0]}.toml"
        study.write_text(WEDGE.format(*dimensions) + POLYHEDRA)
        for words in ["check"], ["run"], ["export"]:
            mesofit(words[0], *words, study)
        for call in "pack()", "mesh()", "solve({'mortar.ft': 3.3})":
            python(f"Study.{call}", f"import mesofit; mesofit.load_study('{study}').{call}")


def fields(work: Path) -> None:
    """An elastic prism on the built-in solver, since the mock writes no fields."""
    for size in 9, 3:
        print(f"## {(72 // size) ** 3} bricks", flush=True)
        (study := work / f"prism{size}.toml").write_text(ELASTIC.format(size))
        for words in ["run"], ["export", "--fields", *NO_FIGURES], ["export", "--odb", *NO_FIGURES]:
            mesofit(" ".join(words), *words, study)
        in_turn(study, OF_FIELDS)


def files(work: Path) -> None:
    mesofit("--help", "--help")
    for solver in "mock", "builtin":
        study = ROOT / "examples/beam/study.toml"
        mesofit(f"selftest, {solver}", "selftest", study, "--solver", solver, "--out", work / solver)
    mesofit("init", "init", work / "starter")
    mesofit("curve", "curve", ROOT / "examples/beam/beam-1.csv")
    line = " LARGEST RESIDUAL FORCE             1.234E-03   AT NODE       4711   DOF  2\n"
    for megabytes in 1, 500:
        with (work / "job.msg").open("w") as file:
            file.writelines(line * (10**6 // len(line)) for _ in range(megabytes))
        mesofit(f"diagnose, {megabytes} MB", "diagnose", work / "job")
    (work / "job.msg").unlink()


def strength(work: Path) -> None:
    """Draw rows from a published table, and scatter its decimals by 3 % so that no two are alike."""
    with MIXES.open(encoding="utf-8-sig") as file:
        headings, *mixes = csv.reader(file)
    chance = random.Random(0)

    def scattered(cell: str) -> str:
        is_decimal = "." in cell and cell.replace(".", "", 1).isdecimal()
        return f"{float(cell) * chance.gauss(1, 0.03):.3f}" if is_decimal else cell

    for rows in 100, 5000:
        table, model = work / f"{rows}.csv", work / f"model{rows}"
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(
                [headings, *(map(scattered, row) for row in chance.choices(mixes, k=rows))]
            )
        mesofit(
            f"fit, {rows} rows", "strength", "fit", table, "--target", "Compressive Strength", "--out", model
        )
        mesofit(f"predict, {rows} rows", "strength", "predict", model, table)


def functions(_: Path) -> None:
    for label, (sizes, call) in FUNCTIONS.items():
        for size in sizes:
            python(label.format(size), f"{INPUTS}\nn = {size}\n{call}")


def main() -> None:
    groups = {
        name: partial(whole_study, ROOT / "examples" / name / "study.toml") for name in ("beam", "dam-beam")
    }
    groups |= {
        group.__name__: partial(group)
        for group in (sweep, series, shapes, fields, files, strength, functions)
    }
    for name in sys.argv[1:] or groups:
        print(f"# {name}", flush=True)
        shutil.rmtree(WORK / name, ignore_errors=True)
        (WORK / name).mkdir(parents=True)
        groups[name](WORK / name)


if __name__ == "__main__":
    main()
