"""How hot loops are compiled."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from tagwright.decoding.code_cache import CodeCache
from tagwright.decoding.deferred import PYTHON_FORMS, Deferral

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
LANES = 8


def compiled(function: _Function) -> _Function:
    """Machine code that releases the GIL, kept on disk between runs wherever a folder is writable."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy")
    dispatcher._cache = CodeCache(function)
    return cast(_Function, dispatcher)


def compiled_later(microseconds: float, stand_in: Callable[..., Any] | None = None) -> Callable[[_Function], _Function]:
    """As `compiled`, but small calls run in Python until there is machine code. Both must give the same result.

    `microseconds` is about what Python takes for each element of the first argument.
    `stand_in` is what Python runs, if not the function's own source.
    """

    def decorate(function: _Function) -> _Function:
        dispatcher: Any = compiled(function)
        if stand_in:
            PYTHON_FORMS[dispatcher] = stand_in
        dispatcher._compile_for_args = Deferral(dispatcher, microseconds)
        return cast(_Function, dispatcher)

    return decorate


def inlined(function: _Function) -> _Function:
    """For small helpers of compiled loops. They allocate nothing, so they need no costly reference counts."""
    return cast(_Function, numba.njit(function, forceinline=True, error_model="numpy", _nrt=False))


@contextmanager
def collector_paused() -> Iterator[None]:
    """A batch makes many lists and no cycles; Python's collector would take a third of the time looking for some."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def lane_rows(rows: int, columns: int, dtype: type = np.float32) -> Array:
    """Zeros for `add_row`, which needs a width that is a multiple of `LANES`."""
    return np.zeros((rows, -(-columns // LANES) * LANES), dtype)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, at: int) -> Any:
    """Of the element that the argument after `at` numbers, in the array that is argument `at`."""
    return builder.gep(
        context.make_array(signature.args[at])(context, builder, arguments[at]).data, [arguments[at + 1]]
    )


def _add_lanes(_context: Any, target: Any, target_at: Any, source: Any, source_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds = [ir.VectorType(context.get_value_type(array.dtype), LANES) for array in (target, source)]
        places = [
            builder.bitcast(_address(context, builder, signature, arguments, 2 * at), kinds[at].as_pointer())
            for at in (0, 1)
        ]
        held, added = (builder.load(place, align=1, typ=kind) for place, kind in zip(places, kinds, strict=True))
        total = (
            builder.fadd(held, added)
            if target.dtype == numba.float32
            else builder.add(held, builder.sext(added, kinds[0]))
        )
        builder.store(total, places[0], align=1)

    return numba.void(target, target_at, source, source_at), generate


def _prefetch(_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        hint = builder.module.declare_intrinsic(
            "llvm.prefetch", [pointer], ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        )
        address = builder.bitcast(_address(context, builder, signature, arguments, 0), pointer)
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, into every cache, as data

    return numba.void(array, at), generate


_add_vector: Any = intrinsic(_add_lanes)
# Starts fetching the memory of an array's element, numbered as if the array were flat.
prefetch: Any = intrinsic(_prefetch)


@inlined
def add_row(target: Array, target_row: int, source: Array, source_row: int) -> None:
    """`target[target_row] += source[source_row]`. Rows are too short for LLVM to vectorise by itself."""
    width = source.shape[1]
    lane = 0
    while lane < width:
        _add_vector(target, target_row * width + lane, source, source_row * width + lane)
        lane += LANES


@inlined
def add_rows(target: Array, column: int, source: Array, rows: Array) -> None:
    """Adds `source[rows]` to the first rows of `target`, from `column` on."""
    for lane in range(0, source.shape[1], LANES):
        for at in range(len(rows)):
            source_at = np.int64(rows[at]) * source.shape[1] + lane
            _add_vector(target, at * target.shape[1] + column + lane, source, source_at)


def _add_rows_in_python(target: Array, column: int, source: Array, rows: Array) -> None:
    target[: len(rows), column : column + source.shape[1]] += source[rows]


def _add_row_in_python(target: Array, target_row: int, source: Array, source_row: int) -> None:
    target[target_row] += source[source_row]


PYTHON_FORMS[add_row] = _add_row_in_python
PYTHON_FORMS[add_rows] = _add_rows_in_python
PYTHON_FORMS[prefetch] = lambda array, at: None
