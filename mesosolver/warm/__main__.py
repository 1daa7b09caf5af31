"""The warm process. Its standard input is the socket that jobs come by, and it ends when that is closed.

Only processes that inherit the other end can reach it.
"""

import gc
import os
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.context import ForkProcess

from mesosolver import launcher

_LIBRARIES = ("mesosolver.job", "mesosolver.fem.stepping", "psutil", "threadpoolctl")


def serve() -> None:
    launcher.limit_threads("1")
    gc.disable()
    for name in _LIBRARIES:
        import_module(name)
    import_module("mesosolver.fem.compiled").load_cached()
    gc.freeze()
    gc.enable()
    door = socket.socket(fileno=0)
    while True:
        request, files, *_ = socket.recv_fds(door, 1 << 16, 3)
        if not request:
            return
        ForkProcess(target=_watch, args=(door, request, *files)).start()
        for file in files:
            os.close(file)


def _watch(door: socket.socket, request: bytes, line: int, output: int, errors: int) -> None:
    """Start a job, and tell its launcher how it ends, be it by a crash. It dies if its launcher does."""
    door.close()
    os.dup2(output, 1)
    os.dup2(errors, 2)
    folder, *words = map(os.fsdecode, request.split(b"\0"))
    os.chdir(folder)
    job = ForkProcess(target=lambda: sys.exit(launcher.main(words)))
    job.start()
    with suppress(BrokenPipeError):
        os.write(line, (job.pid or 0).to_bytes(4))
    if line in wait([job.sentinel, line]):
        job.kill()
    job.join()
    status = job.exitcode or 0
    with suppress(BrokenPipeError):
        os.write(line, bytes([128 - status if status < 0 else status]))


if __name__ == "__main__":
    serve()
