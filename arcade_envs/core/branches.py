"""Conditions that depend on a player's whim. A mispredicted branch costs as much as a whole frame."""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

T = TypeVar("T")


def both(first: bool, second: bool) -> bool:
    """`first and second`, tested with one branch where the compiler would use two."""
    return first and second


def pick(condition: bool, if_true: T, if_false: T) -> T:
    """`if_true if condition else if_false`, with no branch."""
    return if_true if condition else if_false


@intrinsic
def _hidden(_: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(32)
        # An empty piece of assembly, on any processor, hides where the value came from.
        same = builder.asm(
            ir.FunctionType(word, [word]), "", "=r,0", [builder.zext(arguments[0], word)], False
        )
        return builder.icmp_unsigned("!=", same, word(0))

    return types.boolean(types.boolean), generate


@intrinsic
def _select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    result = typing.unify_types(types.unliteral(if_true), types.unliteral(if_false))
    return result(types.boolean, result, result), generate


_INLINE: dict[str, Any] = {"jit_options": {"forceinline": True}, "strict": False}


@overload(both, **_INLINE)
def _compile_both(first: Any, second: Any) -> Any:
    return lambda first, second: _hidden(first & second)  # type: ignore[call-arg]


@overload(pick, **_INLINE)
def _compile_pick(condition: Any, if_true: Any, if_false: Any) -> Any:
    return lambda condition, if_true, if_false: _select(condition, if_true, if_false)  # type: ignore[call-arg]
