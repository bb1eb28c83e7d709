"""The decorators behind all compiled code.

Compiled code checks no bounds and allocates nothing: callers validate the input and bring the output arrays.
"""

import hashlib
import logging
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime no array is reference-counted, which speeds up both calls and compilation.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


def inline(function: Function) -> Function:
    """Compile a step of a kernel into its callers. Python cannot call it."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def subroutine(function: Function) -> Function:
    """Like `inline`, for a step too large to copy into each caller."""
    return numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)


def kernel(function: Function, *, nogil: bool = False, uses: str = "") -> Function:
    """Compile a function for Python to call, cached on disk. `uses` names a module that it closes over."""
    # Numba notices a change to the function's own file only, so the name carries a digest of all that it imports.
    function.__qualname__ += "_" + source_digest(function.__module__, uses)
    try:
        return numba.njit(function, cache=True, nogil=nogil, **_OPTIONS)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written to.
        _warn_uncached()
        return numba.njit(function, nogil=nogil, **_OPTIONS)


@cache
def _warn_uncached() -> None:
    logging.getLogger("liarsarena").warning(
        "Compiled code cannot be saved, so every start compiles it again. Set NUMBA_CACHE_DIR to a writable folder."
    )


def threaded_kernel(function: Function, *, uses: str = "") -> Function:
    """A `kernel` that releases the GIL."""
    return kernel(function, nogil=True, uses=uses)


def bind(compiled: Any, *examples: Any) -> Callable[..., Any]:
    """The machine code for arguments typed like `examples`, without Numba's check of types on every call.

    Arrays passed later must have the examples' dtype, dimensions and layout.
    """
    return compiled.compile(tuple(map(numba.typeof, examples)))


@cache
def source_digest(*modules: str) -> str:
    sources: dict[str, str] = {}
    waiting = [name for name in modules if name]
    packages = {"liarsarena", *(name.partition(".")[0] for name in waiting)}
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in sources and name.partition(".")[0] in packages:
            sources[name] = Path(file).read_text(encoding="utf-8")
            for parent, members in _FROM_IMPORT.findall(sources[name]):
                waiting += [parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))]
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:12]
