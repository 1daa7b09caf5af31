"""What a job is given, and how many may run at once."""

import re
from collections.abc import Iterable

from orchestrator.errors import InputError
from orchestrator.jobs.hosts.machine import Machine
from orchestrator.jobs.ledger import Job
from orchestrator.study.execution import Host, Solver, tokens_for

_MACHINE_SHARE = 0.8  # of its memory, which estimates may fill
_MARGIN = 1.5  # An estimate is rough, and a scheduler ends a job that outgrows its request.
_SETS_MEMORY = re.compile(r"--mem(-per|[= ])|(mem\w*|h_data|h_rss) *=|(^| )-M *\d")


def memory_request(solver: Solver, host: Host, estimate: float) -> float:
    """Return the MB to hold a job to, or 0. An `estimate` yields to whatever the study says of memory."""
    if solver.memory:
        return solver.memory
    own_words = any(map(_SETS_MEMORY.search, (*host.directives, *solver.arguments)))
    if host.scheduler == "none" or own_words or not estimate:
        return 0
    return _MARGIN * _on_solver(solver, estimate) + solver.engine.overhead


def _on_solver(solver: Solver, estimate: float) -> float:
    return estimate and solver.engine.memory(estimate, explicit=solver.procedure == "explicit")


def slots(solver: Solver, host: Host, machine: Machine | None, estimate: float = 0) -> int | None:
    """Return the most jobs that fit all budgets, and `machine` if they all run on it. None is no limit.

    `estimate` is a job's memory in MB, which counts unless the study gives `solver.memory`.
    """
    limits = [host.max_jobs, solver.tokens and solver.tokens // tokens_for(solver.cpus)]
    if host.cores:
        if solver.cpus > host.cores:
            raise InputError(f"solver.cpus = {solver.cpus} exceeds host.cores = {host.cores}")
        limits.append(host.cores // solver.cpus)
    if machine:
        cores, memory = machine.capacity()
        if not host.cores:
            if solver.cpus > cores and solver.engine.external:
                raise InputError(f"solver.cpus = {solver.cpus}, but {machine.name} has {cores} cores")
            limits.append(max(1, cores // solver.cpus))
        if needed := solver.memory or _on_solver(solver, estimate) / _MACHINE_SHARE:
            limits.append(max(1, int(memory // needed)))
    return min(filter(None, limits), default=None)


def room(slots: int, cpus: int, batches: Iterable[dict[int, Job]]) -> int:
    """Return how many more jobs can start beside the unfinished jobs of `batches`, now and later."""
    for jobs in batches:
        job = next(iter(jobs.values()))
        slots -= min(job.width, len(jobs)) if job.cpus == cpus else slots
    return max(slots, 0)
