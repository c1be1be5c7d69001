"""Every use of a name that Numba does not promise to keep. A test checks each one by name."""

import contextlib
import functools
import itertools
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, overload

F = TypeVar("F", bound=Callable[..., Any])


def entry_point(
    function: Callable[..., Any], arguments: tuple[Any, ...], *, cache: bool, nogil: bool, allocates: bool
) -> Callable[..., Any]:
    """`function` compiled for one signature, with no type dispatch in front of it.

    Unless it `allocates`, it also does without Numba's counting of references to arrays.
    """
    compiler = functools.partial(numba.njit, nogil=nogil, error_model="numpy", _nrt=allocates)
    dispatcher: Any = compiler()(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable, so compile in memory
        dispatcher = compiler(cache=cache)(function)
    try:
        return dispatcher.compile(arguments)
    except (pickle.UnpicklingError, EOFError):  # a power cut left the cache half written
        dispatcher.recompile()  # forgets what was cached
        return dispatcher.compile(arguments)
    except OSError:  # the disk filled up while the finished code was being cached
        return dispatcher.compile(arguments)  # which is in memory by now


def on_compiling(call: Callable[[], None]) -> None:
    """Have `call` called whenever Numba starts to compile something."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            call()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())


def machine_code(generate: Callable[..., Any]) -> Callable[[F], F]:
    """Have kernels run the instructions that `generate` writes, in place of the function being decorated.

    `generate` is given an llvmlite builder, then a pointer for each array and 64 bits for each number. It
    returns a 64-bit integer or nothing. The plain function runs without Numba, and when bounds checks are on.
    """

    @intrinsic
    def instructions(typing: Any, given: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def argument(index: int, kind: Any) -> Any:
                value = builder.extract_value(values[0], index)
                if isinstance(kind, numba.types.Array):
                    return context.make_array(kind)(context, builder, value).data
                wide = numba.float64 if isinstance(kind, numba.types.Float) else numba.int64
                return context.cast(builder, value, kind, wide)

            return generate(builder, *itertools.starmap(argument, enumerate(given))) or ir.IntType(64)(0)

        return numba.int64(given), write

    def fast(*arguments: Any) -> Any:
        return instructions(arguments)  # type: ignore[call-arg]

    def decorate(plain: F) -> F:
        @overload(plain, strict=False, jit_options={"forceinline": True})
        def choose(*arguments: Any) -> Callable[..., Any]:
            return plain if numba.config.BOUNDSCHECK else fast  # type: ignore[attr-defined]

        return plain

    return decorate
