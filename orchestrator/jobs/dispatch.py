"""Handing jobs to the scheduler, within the budgets."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from orchestrator.errors import InputError
from orchestrator.jobs import budget
from orchestrator.jobs.hosts.machine import log
from orchestrator.jobs.job import JobInput
from orchestrator.jobs.ledger import Job, Ledger
from orchestrator.jobs.schedulers.scheduler import Batch, Busy, Scheduler, Verdict
from orchestrator.jobs.site import folder_doubt
from orchestrator.jobs.states import State
from orchestrator.jobs.syntax_check import NoLicence, syntax_check
from orchestrator.jobs.watch import Watch
from orchestrator.jobs.workspace import Workspace, result_files
from orchestrator.study.execution import Host, Solver


class Dispatcher:
    """The budgets are part of each submission, so they hold with no manager alive.

    A batch says how many of its jobs may run at once. If those do not fit beside the unfinished
    batches, it starts after them.
    """

    def __init__(
        self,
        solver: Solver,
        host: Host,
        workspace: Workspace,
        scheduler: Scheduler,
        ledger: Ledger,
        watch: Watch,
    ) -> None:
        self._solver, self._host, self._workspace = solver, host, workspace
        self._scheduler, self._ledger, self._watch = scheduler, ledger, watch
        self._largest = scheduler.largest_batch
        self._memory = 0.0
        self._folder_proved = not solver.engine.external
        self.limits = repr((solver.timeout, solver.memory, solver.cpus, host.directives))

    @cached_property
    def slots(self) -> int | None:
        machine = None if self._scheduler.queues else self._scheduler.machine
        return budget.slots(self._solver, self._host, machine, self._memory)

    def expect(self, inputs: Iterable[JobInput]) -> None:
        """Budget for the largest job yet, since it may run beside any of the others."""
        if (memory := max((job.memory for job in inputs), default=0)) > self._memory:
            self._memory = memory
            vars(self).pop("slots", None)

    def room(self, wanted: int) -> int:
        """How many of `wanted` jobs could start without waiting for other batches."""
        if self.slots is None:
            return wanted
        return min(wanted, budget.room(self.slots, self._solver.cpus, self._watch.batches.values()))

    def rehearse(self) -> Verdict | None:
        """Have the scheduler judge the request of a job, without queueing one."""
        if not self._scheduler.queues:
            return None
        batch = Batch(f"mf{secrets.token_hex(4)}", 1, 1, self._solver.timeout, self._memory)
        contents = self._workspace.scripts.batch_files(batch, {})
        self._workspace.send(contents)
        return self._scheduler.rehearse(batch, contents[f"{batch.folder}/batch.sh"], self._solver.cpus)

    def dispatch(self, jobs: Sequence[Job], inputs: Mapping[str, JobInput]) -> None:
        for start in range(0, len(jobs), self._largest):
            self._dispatch(jobs[start : start + self._largest], inputs)

    def _prove_folder(self, job: JobInput) -> None:
        """Try a doubtful path with a check, lest its fault be recorded as that of a run."""
        if not self._folder_proved and (doubt := folder_doubt(self._scheduler.machine)):
            try:
                list(syntax_check(job, self._workspace, self._solver))
            except NoLicence:
                return  # The jobs themselves can wait for one.
            except InputError as error:
                raise InputError(f"{error}\n{doubt}") from None
        self._folder_proved = True

    def _dispatch(self, jobs: Sequence[Job], inputs: Mapping[str, JobInput]) -> None:
        self._prove_folder(inputs[jobs[0].name])
        width = min(len(jobs), self.slots or len(jobs))
        after = [] if self.room(width) == width else list(self._watch.batches)
        memory = max(inputs[job.name].memory for job in jobs)
        # Set-up lines and a site's scripts would not reach a forked job, and threads do not survive a fork.
        plain = self._solver.cpus == 1 and not (self._host.setup or self._host.templates)
        warm = self._solver.engine.warm if plain and len(jobs) > 1 else ""
        batch = Batch(f"mf{secrets.token_hex(4)}", len(jobs), width, self._solver.timeout, memory, warm)
        scripts = self._workspace.scripts
        contents = scripts.batch_files(batch, {job.name: job.attempt for job in jobs})
        for job in jobs:
            contents |= scripts.job_files(job.name, inputs[job.name])
            if self._scheduler.machine.remote:  # Copies from an earlier attempt would pass for this one's.
                for path in result_files(job.name):
                    (self._workspace.root / path).unlink(missing_ok=True)
        self._workspace.send(contents, [inputs[job.name] for job in jobs])

        for task, job in enumerate(jobs, start=1):
            log.info(
                "Job %s: attempt %d on %s with cpus=%d, as task %d of %s",
                *(job.name, job.attempt, self._solver.name, self._solver.cpus, task, batch.name),
            )
            job.move(State.QUEUED)
            job.cause, job.note, job.accepted = "", "", False
            job.batch, job.task, job.width = batch.name, task, width
            job.cpus, job.limits = self._solver.cpus, self.limits
            job.origin, job.period, _ = inputs[job.name].last_step
        self._ledger.save(jobs)
        self._watch.add(jobs)
        try:
            self._scheduler.submit(batch, after)
        except Busy as refusal:
            self._largest = max(1, len(jobs) // 2)  # A site may limit how many jobs a user has queued.
            for job in jobs:
                job.note = str(refusal)
            raise
        except InputError:
            self._scheduler.cancel({(batch.name, job.task) for job in jobs})  # PBS may have taken some.
            for job in jobs:
                self._watch.drop(job)
                job.move(State.STOPPED)
            self._ledger.save(jobs)
            raise
        for job in jobs:
            job.accepted = True
        self._ledger.save(jobs)
