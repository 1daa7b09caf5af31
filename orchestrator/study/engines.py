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
    caveat: ClassVar[str] = ""
    """What the reader of its answer should know."""

    def command(self, given: Sequence[str], portable: bool) -> list[str]:
        """Return the words that start it. `given` is `solver.command`; `portable` ones suit any machine."""
        program = [OWN_LAUNCHER] if portable else [sys.executable, "-m", "mesosolver"]
        return [*program, f"--engine={self.name}"]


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
    caveat = (
        "The built-in solver computed these curves. "
        "Before using the values in Abaqus, run the answer there once."
    )


class Mock(Engine):
    name = "mock"
    revision = 1
    dry_run = True


class Replay(Engine):
    name = "replay"
    replays = True


ENGINES: dict[str, Engine] = {kind.name: kind() for kind in (Abaqus, Builtin, Mock, Replay)}
