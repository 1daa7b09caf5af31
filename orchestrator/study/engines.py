"""The solvers that `solver.name` chooses from, and all that differs between them."""

import sys
from collections.abc import Sequence
from typing import ClassVar

OWN_LAUNCHER = "mesofit-solver"


class Engine:
    """A solver. Ask it what you need to know, and never compare its name."""

    name: ClassVar[str]
    revision: ClassVar[int] = 0
    """Is part of a run's name, and rises whenever a deck would give another curve."""
    licensed: ClassVar[bool] = False
    """Its jobs take licence tokens."""
    external: ClassVar[bool] = False
    """It is installed apart from mesofit, with a Python of its own, and takes `solver.arguments`."""
    dry_run: ClassVar[bool] = False
    """It solves no mesoscale model, so it has no fields and its values are not to be used."""
    replays: ClassVar[bool] = False
    """It looks runs up, and starts no job."""
    backoff: ClassVar[float] = 0.1
    """The default of `solver.backoff`, in seconds."""
    warm: ClassVar[str] = ""
    """The module that starts once for a batch on this machine, and forks its jobs."""
    overhead: ClassVar[float] = 2000.0
    """The MB that a job takes beside its analysis, for launcher, input processor and extraction."""
    caveat: ClassVar[str] = ""
    """What the reader of its answer should know."""

    def command(self, given: Sequence[str], portable: bool) -> list[str]:
        """Return the words that start it. `given` is `solver.command`; `portable` ones suit any machine."""
        program = [OWN_LAUNCHER] if portable else [sys.executable, "-m", "mesosolver"]
        return [*program, f"--engine={self.name}"]

    def memory(self, estimate: float, explicit: bool) -> float:
        """Return the MB of an analysis that would take `estimate` in Abaqus."""
        return estimate


class Abaqus(Engine):
    name = "abaqus"
    licensed = True
    external = True
    backoff = 30.0

    def command(self, given: Sequence[str], portable: bool) -> list[str]:
        return list(given)


class Builtin(Engine):
    name = "builtin"
    revision = 3
    warm = "mesosolver.warm"
    overhead = 500.0
    caveat = (
        "The built-in solver computed these curves. "
        "Before using the values in Abaqus, run the answer there once."
    )

    def memory(self, estimate: float, explicit: bool) -> float:
        """Fitted to the solver's own estimate. Its factor of the stiffness is far smaller than Abaqus's."""
        return 200 + estimate * (1.2 if explicit else 0.28)


class Mock(Engine):
    name = "mock"
    revision = 1
    dry_run = True


class Replay(Engine):
    name = "replay"
    replays = True


ENGINES: dict[str, Engine] = {kind.name: kind() for kind in (Abaqus, Builtin, Mock, Replay)}
