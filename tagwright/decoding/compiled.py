"""Hot loops, which run as plain Python until machine code is worth its cost.

Compiling one tagger's loops takes many seconds, and importing numba takes longer than tagging a sentence without it.
A loop takes its arguments by position.
"""

import gc
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial, update_wrapper
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tagwright.decoding.background import COMPILER

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
LANES = 8
_CACHE_LINE = 64  # bytes
_SECONDS_PER_CALL = 1e-4


def _machine_code() -> Any:
    from tagwright.decoding import machine_code

    return machine_code


class Loop:
    """A function in two forms, Python and machine code, which must give the same result."""

    def __init__(
        self, function: Any, microseconds: float | None = None, stand_in: Any = None, is_inlined: bool = False
    ) -> None:
        update_wrapper(self, function)
        self._function = function
        self._microseconds = microseconds
        self._stand_in = stand_in
        self._is_inlined = is_inlined
        self._seconds_in_python = 0.0
        self._wanted: set[tuple[Any, ...]] = set()
        self.codes: dict[tuple[Any, ...], Callable[..., Any]] = {}
        """The machine code, by the types of its arguments."""
        self._last_used: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._last_used:
            try:
                return self._last_used(*arguments)
            except TypeError:  # it is for arguments of other types
                pass
        return self._form_for(arguments)(*arguments)

    def _form_for(self, arguments: tuple[Any, ...]) -> Callable[..., Any]:
        seconds = math.inf
        if self._microseconds is not None and not COMPILER.is_eager:
            seconds = _SECONDS_PER_CALL + self._microseconds / 1e6 * arguments[0].size
        if COMPILER.can_do_without_numba(seconds):
            return self.uncompiled
        signature = _machine_code().signature_of(self._function, arguments)
        if signature not in self.codes:
            self._prepare(signature, seconds)
        if signature not in self.codes:
            return self.uncompiled
        self._last_used = self.codes[signature]
        return self.codes[signature]

    def _prepare(self, signature: tuple[Any, ...], seconds: float) -> None:
        """Gets the code now, or in the background, or not yet."""
        self._seconds_in_python += seconds
        if COMPILER.is_worthwhile(seconds, self._seconds_in_python):
            self._compile(signature)
        elif signature not in self._wanted:
            self._wanted.add(signature)
            folders = _machine_code().folders_for(self._function, self._source_files, signature)
            # Even loading waits for the background thread, while that compiles.
            if not COMPILER.is_busy and any(map(_machine_code().holds_code, folders)):
                self._compile(signature)
            elif COMPILER.in_background:
                COMPILER.submit(partial(self._compile, signature))

    def _compile(self, signature: tuple[Any, ...]) -> None:
        with COMPILER.lock:
            if signature not in self.codes:
                function = self._calling(lambda helper: helper._as_compiled_helper)
                folders = _machine_code().folders_for(function, self._source_files, signature)
                self.codes[signature] = _machine_code().build(function, signature, folders)

    @cached_property
    def uncompiled(self) -> Callable[..., Any]:
        # Hashes overflow and forbidden steps subtract infinities, in silence when compiled.
        return np.errstate(all="ignore")(self._as_python_helper)

    @cached_property
    def _as_python_helper(self) -> Callable[..., Any]:
        return self._stand_in or self._calling(lambda helper: helper._as_python_helper)

    @cached_property
    def _as_compiled_helper(self) -> Any:
        return _machine_code().helper(self._calling(lambda helper: helper._as_compiled_helper), self._is_inlined)

    @cached_property
    def _helpers(self) -> dict[str, "Loop"]:
        names = self._function.__globals__
        return {name: names[name] for name in self._function.__code__.co_names if isinstance(names.get(name), Loop)}

    @cached_property
    def _source_files(self) -> frozenset[str]:
        inherited = (helper._source_files for helper in self._helpers.values())
        return frozenset([self._function.__code__.co_filename]).union(*inherited)

    def _calling(self, form_of: Callable[["Loop"], Any]) -> FunctionType:
        """A copy of the function that calls this form of each helper."""
        names = self._function.__globals__ | {name: form_of(helper) for name, helper in self._helpers.items()}
        return FunctionType(self._function.__code__, names, argdefs=self._function.__defaults__)


class _Instruction(Loop):
    """Its machine code is written by the function of the same name in `machine_code`."""

    @cached_property
    def _as_compiled_helper(self) -> Any:
        return getattr(_machine_code(), self._function.__name__)


def compiled(function: _Function) -> _Function:
    """Machine code that releases the GIL, kept on disk between runs wherever a folder is writable."""
    return cast(_Function, Loop(function))


def compiled_later(microseconds: float, stand_in: Callable[..., Any] | None = None) -> Callable[[_Function], _Function]:
    """As `compiled`, but small calls run in Python until there is machine code.

    `microseconds` is about what Python takes for each element of the first argument.
    `stand_in` is what Python runs, if not the function's own source.
    """

    def decorate(function: _Function) -> _Function:
        return cast(_Function, Loop(function, microseconds, stand_in))

    return decorate


def inlined(function: _Function) -> _Function:
    """For small helpers of compiled loops."""
    return cast(_Function, Loop(function, is_inlined=True))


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
    """Zeros whose width is a multiple of `LANES`, and which start where a line of the processor's cache does."""
    width = -(-columns // LANES) * LANES
    size = rows * width * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(rows, width)


@_Instruction
def prefetch(array: Array, at: int | np.int64) -> None:
    """Starts fetching the memory of an array's element, numbered as if the array were flat."""


@_Instruction
def add_lanes(target: Array, target_at: int, source: Array, source_at: int | np.int64) -> None:
    """Adds `LANES` elements in one step. Rows are too short for LLVM to vectorise by itself."""
    target.reshape(-1)[target_at : target_at + LANES] += source.reshape(-1)[source_at : source_at + LANES]


@inlined
def add_row(target: Array, target_row: int, source: Array, source_row: int) -> None:
    """`target[target_row] += source[source_row]`."""
    width = source.shape[1]
    lane = 0
    while lane < width:
        add_lanes(target, target_row * width + lane, source, source_row * width + lane)
        lane += LANES


@_Instruction
def sum_rows(target: Array, target_at: int, source: Array, rows: Array, first: int, stop: int, at: int) -> None:
    """Writes the sum of `source[rows[first:stop, at]]`, whose width is a multiple of `LANES`, in a flat `target`."""
    target.reshape(-1)[target_at : target_at + source.shape[1]] = source[rows[first:stop, at]].sum(0)


@_Instruction
def lane_of(array: Array, at: int | np.int64, value: np.uint64) -> int:
    """The first of the `LANES` elements from `at` on that has this value, or else the last."""
    return [*array.reshape(-1)[at : at + LANES - 1].tolist(), int(value)].index(int(value))
