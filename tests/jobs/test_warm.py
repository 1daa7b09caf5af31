"""Jobs of the built-in solver that a warm process forks."""

import signal
import sys

import psutil
import pytest

from orchestrator.jobs.control import cancel
from orchestrator.models.render import render
from orchestrator.study.study import load_study
from tests.jobs.studies import processes_in, until, write_study

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a warm process")
IN_TURN = {"name": "builtin", "retries": 0, "host": {"max_jobs": 1}}


@pytest.fixture(scope="module")
def short_and_endless(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    studies = (load_study(write_study(folder / "s.toml", solver={"increments": n})) for n in (10, 100_000))
    return [render(study.case("beam"), folder / "includes") for study in studies]


def solving(place, name):
    """The process that solves a job, once it has begun to."""
    sta = place.folder / name / f"{name}.sta"
    until(lambda: sta.exists() and sta.stat().st_size, seconds=300)
    return psutil.Process(int(sta.with_suffix(".cid").read_text().split()[1]))


def forked(place, name):
    process = solving(place, name)
    assert process.cmdline()[-1] == "mesosolver.warm"
    return process


def launcher_of(place, name):
    return next(each for each in processes_in(place.folder / name) if "interactive" in each.cmdline())


def test_a_forked_job_ends_as_any_other_and_the_rest_go_on_without_the_warm_process(place, short_and_endless):
    short, endless = short_and_endless
    jobs = {"forked": short, "crashed": endless, "ended": endless, "orphan": endless, "alone": short}
    with place.manager(**IN_TURN) as manager:
        manager.submit(jobs)
        crashed = forked(place, "crashed")
        crashed.rlimit(psutil.RLIMIT_CORE, (0, 0))
        crashed.send_signal(signal.SIGSEGV)
        forked(place, "ended")
        launcher_of(place, "ended").terminate()
        orphan = forked(place, "orphan")
        orphan.parent().parent().kill()
        orphan.suspend()
        launcher_of(place, "orphan").kill()
        until(lambda: not orphan.is_running(), seconds=10)
        outcomes = {outcome.name: outcome for outcome in manager.outcomes(jobs)}

    assert outcomes["forked"].state == outcomes["alone"].state == "completed"
    assert outcomes["forked"].channels == outcomes["alone"].channels
    assert "COMPLETED" in (place.folder / "forked" / "forked.stdout").read_text()
    assert "signal 11" in outcomes["crashed"].evidence
    assert "external request" in (place.folder / "ended" / "ended.msg").read_text()
    assert outcomes["ended"].cause == outcomes["orphan"].cause == "killed"


def test_forked_jobs_outlive_their_manager_and_cancel_ends_every_process(place, short_and_endless):
    with place.manager(**IN_TURN) as manager:
        manager.submit(dict.fromkeys(("first", "second"), short_and_endless[1]))
    forked(place, "first")
    assert cancel(place.folder) == 2
    until(lambda: not processes_in(place.folder), seconds=10)
    assert not (place.folder / "second" / "attempt-1").exists()


def test_set_up_lines_reach_each_job(place, short_and_endless):
    with place.manager(**IN_TURN | {"host": {"max_jobs": 1, "setup": ["export SITE=ours"]}}) as manager:
        manager.submit(dict.fromkeys(("first", "second"), short_and_endless[1]))
    assert solving(place, "first").environ()["SITE"] == "ours"
