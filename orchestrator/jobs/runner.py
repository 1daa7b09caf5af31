"""Runs one batch on this machine, detached, so that its budget and time limit outlive the manager.

Usage, in the batch's folder: ``python -m orchestrator.jobs.runner WIDTH TIMEOUT WARM [EARLIER_BATCH ...]``.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.jobs.processes import MARK, end, script_command, unfinished


@contextmanager
def warm_process(module: str) -> Iterator[list[int]]:
    """Start the solver's warm process, if it has one. Yield the files by which a job reaches it."""
    if not module:
        yield []
        return
    door, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with subprocess.Popen([sys.executable, "-m", module], stdin=far_end.fileno()), door:
        far_end.close()
        os.environ["MESOFIT_WARM"] = str(door.fileno())
        yield [door.fileno()]


def run_task(task: int, name: str, attempt: str, timeout: float, inherited: list[int]) -> None:
    mark = f"{os.environ[MARK]}.{task}"
    with open(f"{task}.out", "a", encoding="ascii", buffering=1) as output:  # noqa: PTH123
        job = subprocess.Popen(
            script_command("job", [attempt]),
            cwd=f"../../{name}",
            env=os.environ | {MARK: mark},
            stdout=output,
            stderr=output,
            pass_fds=inherited,
        )
        try:
            status = job.wait(timeout or None)
        except subprocess.TimeoutExpired:
            print(f"mesofit: time limit of {timeout:g} s reached", file=output)
            status = 1
        if status:  # A solver that outlived its launcher would exceed the budget.
            end(mark.__eq__)
            job.wait()


def main(width: str, timeout: str, warm: str, *earlier: str) -> None:
    started = time.monotonic()
    while earlier and unfinished(earlier):
        time.sleep(min(0.2 + (time.monotonic() - started) / 20, 10))
    with open("tasks", encoding="ascii") as file:  # noqa: PTH123
        tasks = enumerate([line.split() for line in file], start=1)

    def work(inherited: list[int]) -> None:
        for task, (name, attempt) in tasks:
            try:
                run_task(task, name, attempt, float(timeout), inherited)
            except OSError as error:
                print(f"{name}: {error}", file=sys.stderr)

    with warm_process(warm) as inherited:
        workers = [threading.Thread(target=work, args=[inherited]) for _ in range(int(width))]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
