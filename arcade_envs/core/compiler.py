"""How plain Python functions become cached machine code."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable

from arcade_envs.core.numba_internals import entry_point, on_compiling

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent.parent
COMPILED_FOLDERS = ("core", "graphics", "games")


def compiled(function: F) -> F:
    """Let kernels call `function`. From Python it stays an ordinary function."""
    return register_jitable(forceinline=True, error_model="numpy")(function)


def array(dtype: Any, ndim: int = 1, *, read_only: bool = False) -> Any:
    """A kernel's type for a C-ordered array."""
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), ndim, "C", readonly=read_only)


def identifier(text: str) -> str:
    """`text`, such as a game's id, in letters that a function and its cache files can be named with."""
    return re.sub(r"\W", "_", text)


def kernel(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    *,
    name: str,
    calls: Iterable[Callable[..., Any]] = (),
    nogil: bool = True,
    allocates: bool = False,
) -> Callable[..., Any]:
    """Compile `function` for one signature, or load it from the disk cache.

    `name` tells apart kernels built from one closure, and `calls` lists the functions from other
    packages that it reaches. The result skips Numba's type dispatch, which costs more than a small step,
    so callers must pass exactly the types in `arguments`.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    digest = _source_digest([function, *calls])
    # Numba names cache files after the function and sees only edits to its own file. With a name for
    # each game and version of the sources, no code is stale and no two kernels race for one index.
    function.__qualname__ = f"{identifier(name)}_{digest}"
    return entry_point(function, arguments, cache=digest is not None, nogil=nogil, allocates=allocates)


@functools.cache
def announce_compiling(announce: Callable[[], None]) -> None:
    """Call `announce` once, when something is first compiled and not found in the cache."""
    on_compiling(functools.cache(announce))


def _source_digest(functions: list[Callable[..., Any]]) -> str | None:
    """A hash of all source that `functions` can reach, or None if some has no file, as in a notebook."""
    roots = {PACKAGE / folder for folder in COMPILED_FOLDERS}
    for function in functions:
        file = Path(function.__code__.co_filename)
        if not file.is_file() or function.__module__ == "__main__":
            return None
        if file.is_relative_to(PACKAGE):
            roots.add(file)
        else:
            top = sys.modules.get(function.__module__.partition(".")[0])
            roots.update(map(Path, getattr(top, "__path__", [file])))
    parts = [*sorted(map(_hash_tree, roots)), str(numba.config.BOUNDSCHECK)]  # type: ignore[attr-defined]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:12]


@functools.cache
def _hash_tree(root: Path) -> str:
    files = [root] if root.is_file() else sorted(root.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
