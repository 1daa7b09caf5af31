"""No scheduler, on this machine: a detached runner for each batch."""

import os
import shlex
import subprocess
import sys
import threading
from collections.abc import Collection, Iterable
from typing import cast

from orchestrator.jobs.hosts.local import LocalMachine
from orchestrator.jobs.processes import MARK, end, marked
from orchestrator.jobs.schedulers.scheduler import Batch, Entry, Scheduler, Task


def mark_of(task: Task) -> str:
    batch, place = task
    return f"{batch}.{place}" if place else batch


def entries_of(marks: Iterable[str]) -> Iterable[tuple[Task, Entry]]:
    for mark in marks:
        batch, _, place = mark.partition(".")
        yield (batch, int(place or 0)), Entry(mark, "running")


class LocalProcesses(Scheduler):
    queues = False
    largest_batch = sys.maxsize

    def submit(self, batch: Batch, after: Collection[str]) -> None:
        folder = cast(LocalMachine, self.machine).root / batch.folder
        command = [
            sys.executable,
            "-m",
            "orchestrator.jobs.runner",
            str(batch.width),
            str(batch.timeout or 0),
            batch.warm if sys.platform == "linux" else "",
        ]
        self.machine.announce(folder, shlex.join([*command, *after]))
        flags = 0
        if sys.platform == "win32":  # A hidden console of its own: closing the user's would end the solver.
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with (folder / "0.out").open("ab") as output:
            runner = subprocess.Popen(
                [*command, *after],
                cwd=folder,
                env=os.environ | {MARK: batch.name},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=flags,
            )
        threading.Thread(target=runner.wait, daemon=True).start()

    def listing(self) -> dict[Task, Entry]:
        return dict(entries_of(mark for mark, _ in marked()))

    def cancel(self, tasks: Collection[Task]) -> None:
        end(set(map(mark_of, tasks)).__contains__)
