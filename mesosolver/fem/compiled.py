"""How the kernels are compiled: once, into numba's cache on disk."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite.binding import get_host_cpu_features
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

LANES = 16 if get_host_cpu_features().get("avx512f") else 8  # single-precision numbers in a register

_HERE = Path(__file__).parent
_KERNELS: list[Any] = []
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    # Sums may be reordered into vector instructions, but NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "forceinline": True,
    "no_cfunc_wrapper": True,
}


class _Cache(FunctionCache):
    """Numba's own first imports all that it could compile, which a kernel that is loaded does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def signatures(self, codegen: Any) -> list[Any]:
        """Those that are compiled for this processor."""
        return [key[0] for key in self._cache_file._load_index() if key == self._index_key(key[0], codegen)]


@cache
def _version(source: Path) -> str:
    """Numba notices a change only in a kernel's own file, not in those that it imports."""
    text = source.read_text(encoding="utf-8")
    imported = re.findall(r"^from mesosolver\.fem\.(\w+) import", text, re.MULTILINE)
    whole = [LANES, text, *(_version(_HERE / f"{name}.py") for name in imported)]
    return hashlib.sha256(repr(whole).encode()).hexdigest()[:12]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or _HERE / "__pycache__")
    numba.config.CACHE_DIR = str(folder / _version(Path(function.__code__.co_filename)))  # type: ignore[attr-defined]
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _Cache(function)
    _KERNELS.append(compiled)
    return cast(Function, compiled)


def load_cached() -> None:
    """Load now what the cache holds of the kernels that are imported, and compile nothing."""
    for each in _KERNELS:
        for signature in each._cache.signatures(each.targetctx.codegen()):
            each.compile(signature)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that only other kernels call, and that makes no array. So it counts no references to any."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))
