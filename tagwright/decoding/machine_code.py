"""All our use of numba: compiling a loop, keeping its code between runs, and a few instructions that numba lacks."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic
from platformdirs import user_cache_path

Signature = tuple[Any, ...]
_OPTIONS = {"nogil": True, "error_model": "numpy"}
_NUMBERS: dict[object, Any] = {int: numba.int64, float: numba.float64}
_PLATFORM = numba.__version__, sys.version, binding.get_host_cpu_name()
_LANES = 8


def signature_of(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Signature:
    """A number has its annotated type, so that code made for a 0 never rounds a later 0.5."""
    hints = [function.__annotations__.get(name) for name in function.__code__.co_varnames]
    return tuple(_NUMBERS.get(hint) or numba.typeof(value) for hint, value in zip(hints, arguments, strict=False))


def helper(function: Callable[..., Any], is_inlined: bool) -> Any:
    """For other compiled code to call. It is kept as a part of that code."""
    return numba.njit(function, forceinline=is_inlined, **_OPTIONS)


def folders_for(function: Callable[..., Any], sources: frozenset[str], signature: Signature) -> list[Path]:
    """Where the code may be, best first. Their name changes with the source of the loop or of any helper."""
    texts = [Path(file).read_bytes() for file in sorted({*sources, __file__}) if Path(file).is_file()]
    facts = _PLATFORM, function.__code__.co_code, texts, signature
    name = f"{function.__name__}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"
    first = Path(numba.config.CACHE_DIR or Path(function.__code__.co_filename).with_name("__pycache__"))
    return [first / name, Path(os.environ.get("TAGWRIGHT_CACHE") or user_cache_path("tagwright"), "code", name)]


def holds_code(folder: Path) -> bool:
    return os.access(folder, os.R_OK) and any(folder.glob("*.nbc"))


def build(function: Callable[..., Any], signature: Signature, folders: list[Path]) -> Any:
    """Loaded, or else compiled and kept. It raises TypeError for arguments of any other types."""
    for folder in filter(holds_code, folders):
        try:
            return _cached_in(folder, function, signature)
        except Exception:  # unpickling a damaged file can raise nearly anything
            shutil.rmtree(folder, ignore_errors=True)
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()  # fails before the compiling, if the folder is read-only
            return _cached_in(folder, function, signature)
    return numba.njit(signature, **_OPTIONS)(function)


def _cached_in(folder: Path, function: Any, signature: Signature) -> Any:
    function.locator = Locator(folder)
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        code = numba.njit(function, cache=True, **_OPTIONS)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual
    code.compile(signature)
    code.disable_compile()
    return code


class Locator:
    """Tells numba where one loop's code is kept. Its own locators pass over a read-only install."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @staticmethod
    def from_function(function: Any, _file: str) -> Any:
        return getattr(function, "locator", None)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return "code"


def _address(context: Any, builder: Any, signature: Any, arguments: Any, at: int) -> Any:
    """Of the element that the argument after `at` numbers, in the array that is argument `at`."""
    array = context.make_array(signature.args[at])(context, builder, arguments[at])
    return builder.gep(array.data, [arguments[at + 1]])


def _load_lanes(builder: Any, address: Any, element: Any) -> Any:
    kind = ir.VectorType(element, _LANES)
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1, typ=kind)


def _store_lanes(builder: Any, address: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(address, lanes.type.as_pointer()), align=1)


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(_context: Any, target: Any, target_at: Any, source: Any, source_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = [_address(context, builder, signature, arguments, at) for at in (0, 2)]
        held, added = (_load_lanes(builder, place, context.get_value_type(target.dtype)) for place in places)
        _store_lanes(builder, places[0], builder.fadd(held, added))

    return numba.void(target, target_at, source, source_at), generate


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows(_context: Any, target: Any, target_at: Any, source: Any, rows: Any, first: Any, stop: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, numbers = (
            context.make_array(signature.args[each])(context, builder, arguments[each]) for each in (2, 3)
        )
        width = builder.extract_value(table.shape, 1)
        index, element = width.type, context.get_value_type(source.dtype)
        kind = ir.VectorType(context.get_value_type(target.dtype), _LANES)
        destination = _address(context, builder, signature, arguments, 0)

        def sum_columns(first_column: Any, vectors: int) -> Any:
            """As many as fit, this many vectors at a time. Gives the column at which it stopped."""
            step = index(vectors * _LANES)
            stop_column = builder.sub(width, builder.urem(width, step))
            totals = [cgutils.alloca_once(builder, kind) for _ in range(vectors)]  # LLVM keeps them in registers
            with cgutils.for_range_slice(builder, first_column, stop_column, step) as (origin, _):
                columns = [builder.add(origin, index(each * _LANES)) for each in range(vectors)]
                for total in totals:
                    builder.store(kind(None), total)
                with cgutils.for_range_slice(builder, arguments[4], arguments[5], index(1)) as (line, _):
                    place = builder.add(builder.mul(line, builder.extract_value(numbers.shape, 1)), arguments[6])
                    number = builder.load(builder.gep(numbers.data, [place]))
                    row = builder.gep(table.data, [builder.mul(number, width)])
                    for column, total in zip(columns, totals, strict=True):
                        added = builder.sext(_load_lanes(builder, builder.gep(row, [column]), element), kind)
                        builder.store(builder.add(builder.load(total), added), total)
                for column, total in zip(columns, totals, strict=True):
                    _store_lanes(builder, builder.gep(destination, [column]), builder.load(total))
            return stop_column

        sum_columns(sum_columns(index(0), vectors=3), vectors=1)

    return numba.void(target, numba.int64, source, rows, numba.int64, numba.int64, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def lane_of(_context: Any, array: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element, index = context.get_value_type(array.dtype), ir.IntType(64)
        held = _load_lanes(builder, _address(context, builder, signature, arguments, 0), element)
        zeros = held.type(None)
        wanted = builder.insert_element(zeros, builder.trunc(arguments[2], element), index(0))
        is_equal = builder.icmp_unsigned("==", held, builder.shuffle_vector(wanted, zeros, zeros))
        bits = builder.zext(builder.bitcast(is_equal, ir.IntType(_LANES)), index)
        return builder.cttz(builder.or_(bits, index(1 << _LANES - 1)), cgutils.false_bit)

    return numba.int64(array, at, value), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        hint = builder.module.declare_intrinsic(
            "llvm.prefetch", [pointer], ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        )
        address = builder.bitcast(_address(context, builder, signature, arguments, 0), pointer)
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, into every cache, as data

    return numba.void(array, at), generate
