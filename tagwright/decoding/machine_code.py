"""All our use of numba: compiling a loop, keeping its code between runs, and two instructions that numba lacks."""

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


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(_context: Any, target: Any, target_at: Any, source: Any, source_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds = [ir.VectorType(context.get_value_type(array.dtype), _LANES) for array in (target, source)]
        places = [
            builder.bitcast(_address(context, builder, signature, arguments, 2 * at), kinds[at].as_pointer())
            for at in (0, 1)
        ]
        held, added = (builder.load(place, align=1, typ=kind) for place, kind in zip(places, kinds, strict=True))
        if target.dtype == numba.float32:
            total = builder.fadd(held, added)
        else:
            total = builder.add(held, builder.sext(added, kinds[0]))
        builder.store(total, places[0], align=1)

    return numba.void(target, target_at, source, source_at), generate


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
