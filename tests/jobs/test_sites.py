"""What differs from one site to the next: its templates, its logins, its memory and its paths."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from mesosolver.fem import memory
from orchestrator.campaign.check import check
from orchestrator.errors import InputError
from orchestrator.jobs.bundle import write_bundle
from orchestrator.jobs.hosts.local import LocalMachine
from orchestrator.jobs.job import JobInput
from orchestrator.jobs.manager import JobManager
from orchestrator.models.describe import describe
from orchestrator.models.render import render
from orchestrator.study.execution import Host, Solver
from orchestrator.study.study import load_study
from tests.decks.conftest import Bench
from tests.jobs.places import needs_bash
from tests.jobs.studies import processes_in, until, write_study

EMPTY = JobInput("*HEADING\n", (), {})


def bundle(folder, job=EMPTY, solver=(), **host):
    """Return the text of the submitted script and of the job's own."""
    write_bundle(folder / "bundle", {"beam": job}, Solver(**dict(solver)), Host(**host))
    return [next(folder.rglob(name)).read_text() for name in ("batch.sh", "job.sh")]


@pytest.mark.parametrize(
    "expression",
    [
        "cycler.__init__.__globals__.os.mkdir('{planted}')",
        "host.templates.joinpath('{planted}').mkdir()",
        "solver.source.with_name('planted').mkdir()",
        "solver.parse_file('{planted}')",
        "1 / 0",
    ],
)
def test_a_sites_template_can_only_write_its_script(tmp_path, expression):
    planted, template = tmp_path / "planted", tmp_path / "launch.sh.j2"
    template.write_text("{{ " + expression.format(planted=planted.as_posix()) + " }}")
    with pytest.raises(InputError, match=r"host\.templates: launch\.sh\.j2"):
        bundle(tmp_path, solver={"source": template}, templates=tmp_path)
    assert not planted.exists()


def test_a_sites_template_extends_ours_even_when_saved_by_notepad(tmp_path):
    (tmp_path / "slurm.sh.j2").write_text(
        '{% extends "default/slurm.sh.j2" %}\n{% block directives %}\n'
        "#SBATCH -c {{ solver.cpus }} -J {{ batch.size }}{{ host.scheduler }}\n{% endblock %}\n",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    submitted, _ = bundle(tmp_path, solver={"cpus": 4}, scheduler="slurm", templates=tmp_path)
    assert submitted.startswith("#!/bin/bash\n#SBATCH -c 4 -J 1slurm\n")


@pytest.fixture(scope="module")
def estimated(tmp_path_factory):
    """A rendered job, and the MB that `check` estimates for it."""
    folder = tmp_path_factory.mktemp("estimated")
    case = load_study(write_study(folder / "study.toml")).case("beam")
    return render(case, folder / "includes"), describe(case, folder / "includes").memory / 1e6


@pytest.mark.parametrize(
    ("scheduler", "request_", "own"),
    [
        ("slurm", r"--mem=(\d+)M", "--mem-per-cpu=4G"),
        ("pbs", r":mem=(\d+)mb", "-l pmem=4gb"),
        ("lsf", r"rusage\[mem=(\d+)MB/host", "-M 4000"),
        ("sge", r"mem_free=(\d+)M", "-l h_vmem=4G"),
    ],
)
def test_a_scheduler_is_asked_for_the_estimate_unless_a_directive_asks(
    tmp_path, estimated, scheduler, request_, own
):
    job, estimate = estimated
    submitted, solved = bundle(tmp_path / "a", job, scheduler=scheduler, directives=["-q bigmem"])
    assert estimate < int(re.search(r"memory=(\d+)mb", solved)[1]) < int(re.search(request_, submitted)[1])
    submitted, solved = bundle(tmp_path / "b", job, scheduler=scheduler, directives=[own])
    assert not re.search(request_, submitted) and "memory=" not in solved


@pytest.mark.parametrize("procedure", ["static", "explicit"])
def test_the_built_in_solver_is_given_about_the_memory_that_it_reckons_on(tmp_path, procedure):
    solver = {"name": "builtin", "procedure": procedure}
    path = write_study(tmp_path / "s.toml", beam={"element_size": 1.2}, solver=solver)
    case = load_study(path).case("beam")
    needed = memory.estimate(Bench(tmp_path).model(case).mesh, factorised=procedure == "static") / 1e6
    submitted, _ = bundle(tmp_path, render(case, tmp_path / "includes"), solver, scheduler="slurm")
    assert 1.2 * needed < int(re.search(r"--mem=(\d+)M", submitted)[1]) < 2 * needed + 500


def test_no_more_jobs_run_at_once_than_the_estimate_lets_fit(tmp_path, estimated, monkeypatch):
    job, estimate = estimated
    monkeypatch.setattr(LocalMachine, "capacity", lambda _: (64, 3 * estimate))
    assert "  Jobs at once: 2" in list(check(load_study(write_study(tmp_path / "study.toml"))))
    with JobManager(tmp_path / "jobs", Solver(name="mock"), Host()) as manager:
        assert manager.slots == 64
        manager.submit({"large": job, "small": replace(job, memory=1)})
        assert manager.slots == 2
        assert [outcome.state for outcome in manager.outcomes(["large", "small"])] == ["completed"] * 2


@pytest.fixture
def fussy_abaqus(tmp_path):
    """The mock, as an Abaqus that can start no job in a folder with a Chinese name."""
    launcher = tmp_path / "abaqus"
    launcher.write_text(
        '#!/bin/sh\ncase "$1 $PWD" in job=*混*) echo "Abaqus Error: no such folder"; exit 1 ;; esac\n'
        f'exec "{sys.executable}" -m mesosolver --engine=mock "$@"\n',
        encoding="utf-8",
    )
    launcher.chmod(0o755)
    return Solver(command=str(launcher))


@needs_bash
def test_a_path_that_abaqus_cannot_take_is_named_and_one_that_it_can_is_used(
    tmp_path, estimated, fussy_abaqus
):
    jobs = {"beam": estimated[0]}
    with (
        JobManager(tmp_path / "混凝土", fussy_abaqus, Host()) as manager,
        pytest.raises(InputError, match=r"混凝土, since that path is not ASCII.*--out"),
    ):
        manager.submit(jobs)
    with JobManager(tmp_path / "béton", fussy_abaqus, Host()) as manager:
        manager.submit(jobs)
        assert [outcome.state for outcome in manager.outcomes(jobs)] == ["completed"]


def test_a_remote_path_is_judged_where_it_leads(cluster, tmp_path):
    (tmp_path / "混凝土").mkdir()
    (tmp_path / "far").symlink_to("混凝土")
    for workdir, doubt in ("far", "not ASCII. Set host.workdir"), ("x" * 220, "has over"), ("plain", ""):
        host = Host(**cluster.host(workdir=str(tmp_path / workdir)))
        with JobManager(tmp_path / "jobs", Solver(), host) as manager:
            assert doubt in manager.folder_doubt and bool(doubt) == bool(manager.folder_doubt)


@pytest.fixture
def home(cluster):
    home = cluster.folder / "home"
    yield home
    (home / ".bash_profile").unlink(missing_ok=True)
    (home / ".bashrc").write_text("cd\n")


@pytest.mark.parametrize("scheduler", ["none", "slurm"])
def test_jobs_run_though_the_start_up_files_change_folder(cluster, home, tmp_path, estimated, scheduler):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (home / ".bashrc").write_text(f"cd {elsewhere}\n")
    (home / ".bash_profile").write_text(f"cd {elsewhere}\nread -r answer\n")
    host = Host(**cluster.host(scheduler=scheduler))
    with JobManager(tmp_path / "jobs", Solver(name="mock"), host) as manager:
        manager.check()
        manager.submit({"beam": estimated[0]})
        assert [outcome.state for outcome in manager.outcomes(["beam"])] == ["completed"]
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(
    ("file", "line"), [(".bash_profile", "exec sh"), (".bash_profile", "exit"), (".bashrc", "exec sh")]
)
def test_a_login_that_ends_in_another_shell_is_named(cluster, home, tmp_path, estimated, file, line):
    (home / file).write_text(f"{line}\n")
    with JobManager(tmp_path / "jobs", Solver(name="mock"), Host(**cluster.host())) as manager:
        for act in manager.check, lambda: manager.submit({"beam": estimated[0]}):
            with pytest.raises(InputError, match=r"host\.ssh: .*\.bash_profile") as raised:
                act()
            assert "Install" not in str(raised.value)


@needs_bash
def test_a_bundle_names_such_a_login_too(tmp_path):
    (tmp_path / ".bash_profile").write_text("exec sh\n")
    bundle(tmp_path, scheduler="slurm")
    job = tmp_path / "bundle" / "beam"
    subprocess.run(["sh", job / "job.sh"], env=os.environ | {"HOME": str(tmp_path)})
    assert ".bash_profile" in (job / "beam.stdout").read_text()


@needs_bash
def test_a_launcher_is_not_waited_for_past_its_time_nor_for_its_daemons(tmp_path):
    (tmp_path / "launch.sh").write_text("sleep 100 & $1")
    hung = LocalMachine(tmp_path).launch(".", ["wait"], timeout=0.5)
    assert hung.status and hung.errors.endswith("timed out after 0.5 s")
    until(lambda: not processes_in(tmp_path))
    done = LocalMachine(tmp_path).launch(".", ["true"], timeout=30)
    [daemon] = processes_in(tmp_path)
    daemon.kill()
    assert done.status == 0
