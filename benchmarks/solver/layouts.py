"""The curves of many layouts of a small beam, from the study to the store, beside another checkout.

A study asks for them as `calibration.layouts`, and gets cheap runs, their mean, and one full run besides.
In 0.1.0 each layout had to be a test of its own. That study is timed on both checkouts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import cost
from orchestrator.store import hdf5
from surrogate import curves

TEST = """
[tests.layout{seed}]
model = "tpb"
depth = 50
span = 125
notch = 15
thickness = 50
element_size = 5
aggregate = {{ sizes = [5, 12], seed = {seed} }}
"""


def run(python, tests, layouts):
    """Its cost, with that of the jobs, and the curves in the order of their seeds."""
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        tables = "".join(TEST.format(seed=seed) for seed in range(1, tests + 1))
        study.write_text(f'[solver]\nname = "builtin"\n\n[calibration]\nlayouts = {layouts}\n{tables}')
        spent = cost(Path(python).with_name("mesofit"), "run", study)
        runs = hdf5.read(Path(folder, "study-results", "results.h5")).runs.values()
    by_seed = {
        int(each.test.removeprefix("layout")) + each.layout: (each.channels["cmod"], each.channels["load"])
        for each in runs
        if each.fidelity == ("guide" if layouts > 1 else "study")
    }
    return spent, [curves.onward(*by_seed[seed]) for seed in range(1, tests * layouts + 1)]


def compare(label, own, theirs):
    (spent, found), (before, earlier) = own, theirs
    pairs = list(zip(found, earlier, strict=True))
    moved = max(abs(curves.peak(new) / curves.peak(old) - 1) for new, old in pairs)
    misfit = np.max(np.array([curves.misfit(new, old) for new, old in pairs], dtype=float))
    print(
        f"{label}: {spent.cpu:.1f} s CPU, {spent.wall:.1f} s wall; {before.cpu / spent.cpu:.2f} and "
        f"{before.wall / spent.wall:.2f} times as fast. No peak moves by more than {moved:.3%}, "
        f"and no curve by more than {misfit:.2%} RMS",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beside", help="the Python of another checkout; both must have solved a job before")
    parser.add_argument("--count", type=int, default=32)
    options = parser.parse_args()
    theirs = run(options.beside, options.count, 1)
    print(f"{options.beside}, as tests: {theirs[0].cpu:.1f} s CPU, {theirs[0].wall:.1f} s wall", flush=True)
    compare("As layouts", run(sys.executable, 1, options.count), theirs)
    compare("As tests", run(sys.executable, options.count, 1), theirs)
