"""What the job manager needs of a scheduler."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from orchestrator.errors import InputError, MesofitError
from orchestrator.jobs.hosts.machine import Machine, NoAnswer, Reply

BATCHES = "batches"
BATCH_NAME = r"mf[0-9a-f]{8}"
"""Jobs are found by name, which is known before submission, so a lost reply loses nothing."""

State = Literal["queued", "running", "suspended", "stuck"]
Task = tuple[str, int]
"""A batch and a place in it, from 1. Place 0 stands for all that its runner has yet to start."""

_BUSY = re.compile(
    r"timed out|unable to contact|cannot connect|not responding|try again|temporarily|is down"
    r"|MaxSubmit|would exceed .*limit|maximum number of jobs|pending job threshold|jobs are allowed per user",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Batch:
    """Jobs that are submitted together, of which `width` may run at once."""

    name: str
    size: int
    width: int
    timeout: float | None = None
    memory: float = 0.0
    """The largest of its jobs' estimates, in MB."""
    warm: str = ""
    """The `Engine.warm` that its jobs may share."""

    @property
    def folder(self) -> str:
        return f"{BATCHES}/{self.name}"


class Busy(NoAnswer):
    """The scheduler takes no more jobs for now, or not so many."""


class Verdict(NamedTuple):
    """What a scheduler says of a request that it does not refuse."""

    text: str
    doubtful: bool = False


class Entry(NamedTuple):
    id: str
    state: State
    reason: str = ""


def refusal(reply: Reply) -> MesofitError:
    said = " ".join((reply.errors or reply.output).split())
    if _BUSY.search(said):
        return Busy(f"the scheduler is busy: {said}")
    if "mem" in said.lower():  # The request may be an estimate, which the user never wrote.
        said += "\nSet solver.memory, or ask for memory in the site's own way in host.directives."
    return InputError(f"host: the scheduler refused the jobs: {said}")


def queue_in(script: str) -> str:
    """Return what a script of PBS or LSF gives as ``-q``."""
    found = re.findall(r"""^#(?:PBS|BSUB)\b.*\s-q\s*(?:["'](.*?)["']|(\S+))""", script, re.MULTILINE)
    return "".join(found[-1]) if found else ""


def fits_a_node(cpus: int, nodes: Iterable[str]) -> Verdict:
    """Judge by the cores of each node. That refuses nothing, since a site may add or join nodes on demand."""
    if not (largest := max(map(int, nodes), default=0)):
        return Verdict(f"The queue is open. The scheduler lists no nodes, so cpus = {cpus} was not tried.")
    if cpus > largest:
        return Verdict(f"solver.cpus is {cpus}, and the largest node has {largest} cores.", doubtful=True)
    return Verdict(f"The queue is open, and the largest node has {largest} cores.")


class Scheduler(ABC):
    queues: ClassVar[bool]
    """Whether jobs run on other machines, whose files and last words arrive late."""
    largest_batch: ClassVar[int] = 1000

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    @abstractmethod
    def submit(self, batch: Batch, after: Collection[str]) -> None:
        """Start `batch`, whose files are on the machine, once the batches `after` have ended."""

    @abstractmethod
    def listing(self) -> dict[Task, Entry]:
        """Return all of the user's unfinished tasks, from one query, or raise `NoAnswer`."""

    @abstractmethod
    def cancel(self, tasks: Collection[Task]) -> None:
        """End tasks and all their processes."""

    def rehearse(self, batch: Batch, script: str, cpus: int) -> Verdict:
        """Judge the request of a batch's `script` without queueing it. Only one that `queues` can."""
        raise NotImplementedError


class ShellScheduler(Scheduler):
    """A scheduler that is driven by shell commands."""

    query: ClassVar[str]
    canceller: ClassVar[str]

    @classmethod
    @abstractmethod
    def submission(cls, batch: Batch, after: Sequence[str]) -> str:
        """Return the commands that submit ``batch.sh``, to start after the jobs with these ids."""

    @abstractmethod
    def parse(self, output: str) -> Iterable[tuple[Task, Entry]]: ...

    def answered(self, reply: Reply) -> bool:
        return reply.status == 0

    def submit(self, batch: Batch, after: Collection[str]) -> None:
        listing = self.listing() if after else {}
        ids = {self.parent(entry.id) for (name, _), entry in listing.items() if name in after}
        self.ask(f"cd {batch.folder} || exit\n{self.submission(batch, sorted(ids))}")

    def ask(self, command: str) -> str:
        """Return what a command prints, or raise its refusal."""
        reply = self.machine.run(command)
        if reply.status:
            raise refusal(reply)
        return reply.output

    def parent(self, task_id: str) -> str:
        """The id that a dependency on this task names: its array's."""
        return re.split(r"[_.\[]", task_id)[0]

    def listing(self) -> dict[Task, Entry]:
        reply = self.machine.run(self.query)
        if reply.status == 127:
            raise InputError(f"host.scheduler: {self.machine.name} has no command {self.query.split()[0]}")
        if not self.answered(reply):
            raise NoAnswer(f"the scheduler does not answer: {' '.join(reply.errors.split())}")
        return dict(self.parse(reply.output))

    def cancel(self, tasks: Collection[Task]) -> None:
        # Last first: ending a job frees its place for the next in line.
        listed = sorted(self.listing().items(), key=lambda item: (item[1].state == "running", -item[0][1]))
        if ids := [f"'{entry.id}'" for task, entry in listed if task in tasks]:
            reply = self.machine.run(f"{self.canceller} {' '.join(ids)}")
            if reply.status and any(task in tasks for task in self.listing()):
                raise MesofitError(f"{self.canceller} failed: {' '.join(reply.errors.split())}")
