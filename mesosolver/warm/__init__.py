"""One start-up for all the jobs of a batch: on Linux, a warm process forks each job of the built-in solver.

Loading the libraries and kernels takes as long as solving a small model. The launcher of a job only hands it
over, passes on a request to terminate, and exits as the job does. So a job script sees no difference.
"""

import os
import signal
import socket
from contextlib import suppress


def hand_over(door: int, words: list[str]) -> int | None:
    """Return the job's exit status, or None if no warm process takes it at the socket `door`."""
    request = b"\0".join(map(os.fsencode, [os.getcwd(), *words]))  # noqa: PTH109
    line, far_end = socket.socketpair()
    with line:
        with far_end, suppress(OSError), socket.socket(fileno=door) as entrance:
            socket.send_fds(entrance, [request], [far_end.fileno(), 1, 2])
        if not (job := line.recv(4)):
            return None
        signal.signal(signal.SIGTERM, lambda *_: _terminate(int.from_bytes(job)))
        return ord(line.recv(1) or bytes([128 + signal.SIGKILL]))


def _terminate(job: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(job, signal.SIGTERM)
