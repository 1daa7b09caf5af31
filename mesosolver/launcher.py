"""`mesofit-solver`: Abaqus's command line, in front of the mock or the built-in finite elements."""

import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from mesosolver.errors import DriverError

ENGINES = {"builtin": "mesosolver.fem", "mock": "mesosolver.mock"}
USAGE = """\
usage: mesofit-solver --engine=builtin|mock job=NAME [input=FILE] [cpus=N] [interactive] [syntaxcheck]
       mesofit-solver --engine=builtin|mock information=release
       mesofit-solver terminate job=NAME
       mesofit-solver python SCRIPT [ARGUMENT ...]
       mesofit-solver cae noGUI=SCRIPT [-- ARGUMENT ...]"""

_SWITCHES = ("analysis", "background", "datacheck", "double", "interactive", "syntaxcheck", "terminate")
_VALUED = ("ask_delete", "cpus", "information", "input", "job", "output_precision")
_WITHOUT_EFFECT = ("domains", "lmhanglimit", "lmlicensequeuing", "memory", "mp_mode", "scratch")
_RESULTS = ("dat", "msg", "odb", "sta")


def main(arguments: list[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else list(arguments)
    engine = words.pop(0).partition("=")[2] if words and words[0].startswith("--engine=") else ""
    try:
        match words:
            case [] | ["help" | "--help" | "-h"]:
                print(USAGE)
                return 0
            case ["python", script, *rest]:
                return _python(Path(script), rest)
            case ["cae", option, *_] if option.lower().startswith("nogui="):
                return import_module("mesosolver.cae").run(Path(option.partition("=")[2]), words)
        if door := os.environ.pop("MESOFIT_WARM", ""):
            status = import_module("mesosolver.warm").hand_over(int(door), [f"--engine={engine}", *words])
            if status is not None:
                return status
        _command(engine, words)
    except DriverError as error:
        print(f"Abaqus Error: {error}\nAbaqus/Analysis exited with errors")
        return 1
    return 0


def release(engine: str) -> str:
    return f"mesofit-{engine}-{_engine(engine).REVISION}"


def limit_threads(cpus: str) -> None:
    """Call it before numpy is imported."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = cpus


def _command(engine: str, words: list[str]) -> None:
    options = _options(words)
    cpus = options.get("cpus", "1")
    if not cpus.isdecimal() or int(cpus) < 1:
        raise DriverError(f"cpus must be a positive whole number, not {cpus}")
    limit_threads(cpus)
    if "information" in options:
        print(f"Abaqus {release(engine)}\nThis is mesofit-solver's {engine} engine, not Abaqus.")
        return
    name = options.get("job", "").removesuffix(".inp")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise DriverError("job=NAME is required, of letters, digits, hyphens and underscores")
    if "terminate" in options:
        if not Path(f"{name}.cid").exists():
            raise DriverError(f"No job {name} is running in this folder: {name}.cid was not found.")
        Path(f"{name}.cid").unlink()
        print(f"Sent Terminate message to Abaqus job {name}")
        return
    deck = Path(options.get("input", name))
    deck = deck if deck.suffix == ".inp" else Path(f"{deck}.inp")
    if not deck.is_file():
        raise DriverError(f"The following file(s) could not be located: {deck}")
    solver = _engine(engine)
    _clear(name, ask=options.get("ask_delete", "ON").upper() != "OFF")
    if "interactive" not in options:
        _detach(
            name, [f"--engine={engine}", *(word for word in words if word != "background"), "interactive"]
        )
        return

    from mesosolver.faults import Faults
    from mesosolver.job import Job

    Job(
        name=name,
        deck=deck,
        engine=solver,
        release=release(engine),
        cpus=int(cpus),
        check_only="syntaxcheck" in options or "datacheck" in options,
        double=options.get("output_precision") == "full",
        faults=Faults.requested(name) if engine == "mock" else Faults(),
    ).run()


def _options(words: list[str]) -> dict[str, str]:
    """Take `name=value`, `-name value` and bare switches. A name may be shortened while it is unique."""
    known = _SWITCHES + _VALUED + _WITHOUT_EFFECT
    options = {}
    stream = iter(words)
    for word in stream:
        written, equals, value = word.lstrip("-").partition("=")
        names = [name for name in known if name.startswith(written.lower())]
        if len(names) != 1:
            raise DriverError(f'Command line option "{written}" is unknown or ambiguous.\n{USAGE}')
        if names[0] not in _SWITCHES and not equals:
            value = next(stream, "")
        options[names[0]] = value.strip('"')
    return options


def _engine(name: str) -> Any:
    if name not in ENGINES:
        raise DriverError(f"the first argument must be {' or '.join(f'--engine={e}' for e in ENGINES)}")
    return import_module(ENGINES[name])


def _clear(name: str, ask: bool) -> None:
    if Path(f"{name}.lck").exists():
        raise DriverError(
            f"Detected lock file {name}.lck. Please confirm that no other applications are attempting to "
            "write to the output database associated with this job before removing the lock file and "
            "resubmitting."
        )
    old = [path for extension in _RESULTS if (path := Path(f"{name}.{extension}")).exists()]
    if old and ask:
        print("Old job files exist. Overwrite? (y/n): ", end="", flush=True)
        if not sys.stdin or sys.stdin.readline().strip().lower() != "y":
            raise DriverError("The old job files were kept. Give ask_delete=OFF to overwrite them.")
    for path in old:
        path.unlink()


def _detach(name: str, words: list[str]) -> None:
    import subprocess

    with Path(f"{name}.log").open("w") as log:
        subprocess.Popen(
            [sys.executable, "-m", "mesosolver", *words],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def _python(script: Path, arguments: list[str]) -> int:
    """Run a script as `abaqus python` does: with odbAccess at hand, but not the CAE kernel."""
    if not script.is_file():
        raise DriverError(f"The following file(s) could not be located: {script}")
    sys.argv = [str(script), *arguments]
    sys.path[:0] = [str(script.parent), str(Path(__file__).parent / "odb" / "modules")]
    exec(compile(script.read_bytes(), script, "exec"), {"__name__": "__main__", "__file__": str(script)})
    return 0
