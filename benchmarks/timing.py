"""What a new process costs (Linux). Its peak memory starts from its parent's, so callers stay small."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MESOFIT = Path(sys.executable).with_name("mesofit")
_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def cost(*command: object, status: int = 0) -> Cost:
    """The CPU time is that of the process and of all that it starts, but not of detached jobs.

    A batch's runner may end just after the command, and its jobs' time would be lost with it.
    """
    words, start = list(map(str, command)), time.perf_counter()
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, "--detach" not in words, 0, 0, 0)
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, ending, usage = os.wait4(process.pid, 0)
    wall, usages = time.perf_counter() - start, [usage]
    with suppress(ChildProcessError):
        while True:
            usages.append(os.wait4(-1, 0)[2])
    if (found := os.waitstatus_to_exitcode(ending)) != status:
        raise subprocess.CalledProcessError(found, words)
    cpu = sum(each.ru_utime + each.ru_stime for each in usages)
    return Cost(cpu, wall, max(each.ru_maxrss for each in usages) / 1024)
