from orchestrator.cli import _progress, _summary
from orchestrator.jobs.control import Progress
from orchestrator.jobs.ledger import Job


def test_a_log_counts_the_runs_of_earlier_rounds_too(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_SECONDS_BETWEEN_LOG_LINES", -1)
    with _progress.progress_view() as show:
        for names in "ab", "b", "cde":
            show(Progress({"running": len(names)}, [Job(name, "running") for name in names]))
    assert capsys.readouterr().err.splitlines() == [
        "2 running",
        "1 running. Runs that have ended so far: 1",
        "3 running. Runs that have ended so far: 2",
    ]


def test_a_prediction_shows_its_band_beside_the_measurement():
    test = {"peak_simulated": 950.0, "peak_measured": 1000.0, "misfit": 0.05, "peak_interval": [880, 1020]}
    test |= {"unit": "N", "fitted": False}
    summary = {"solver": "builtin", "method": "adaptive", "stopped": "", "cautions": []}
    summary |= {key: {} for key in ("runs", "guide_runs", "parameters", "concrete")}
    first, line = _summary.lines(summary | {"tests": {"beam": test}})
    assert "method" not in first
    assert line == "  beam  misfit 5.0 %, peak 950 N against 1000 measured, not fitted, 90 % band 880 to 1020"
