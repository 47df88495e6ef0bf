"""Running a loop as plain Python until it has been compiled.

Compiling one tagger's loops takes many seconds. A short text goes through them uncompiled in a fraction of one.
"""

from collections.abc import Callable
from functools import cached_property, partial
from types import FunctionType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from tagwright.decoding.background import COMPILER

# With no background thread, a loop is compiled once it would have cost this much in all. The code is then kept.
_PATIENCE_SECONDS = 0.25
# With one, a call waits for the compiler only if it would take longer than that does.
_LONGEST_UNCOMPILED_SECONDS = 3
_SECONDS_PER_CALL = 1e-4
# What a compiled function or an intrinsic is in plain Python, where that is not its own source.
PYTHON_FORMS: dict[object, Callable[..., Any]] = {}


class Deferral:
    """A dispatcher calls this only for argument types that it has no code for, so compiled calls pay nothing for it."""

    def __init__(self, dispatcher: Any, microseconds: float) -> None:
        self._dispatcher = dispatcher
        self._compile = dispatcher._compile_for_args
        self._seconds_per_element = microseconds / 1e6
        self._seconds_spent = 0.0
        self._wanted: set[tuple[Any, ...]] = set()

    def __call__(self, *arguments: Any) -> Any:
        """Gives the function to call."""
        if COMPILER.is_eager:
            return self._compile(*arguments)
        dispatcher = self._dispatcher
        signature = tuple(map(dispatcher.typeof_pyval, arguments))
        if signature not in self._wanted:
            # Even loading takes numba's one lock, which the background thread holds while it compiles.
            if not COMPILER.is_busy and dispatcher._cache.holds(signature, dispatcher.targetctx):
                return self._compile(*arguments)
            self._wanted.add(signature)
            if COMPILER.in_background:
                COMPILER.submit(partial(dispatcher.compile, signature))
        seconds = _SECONDS_PER_CALL + self._seconds_per_element * arguments[0].size
        self._seconds_spent += seconds
        if COMPILER.in_background:
            is_worthwhile = seconds > _LONGEST_UNCOMPILED_SECONDS
        else:
            is_worthwhile = self._seconds_spent > _PATIENCE_SECONDS
        return self._compile(*arguments) if is_worthwhile else self.uncompiled

    @cached_property
    def uncompiled(self) -> Callable[..., Any]:
        # Hashes overflow and forbidden steps subtract infinities, in silence when compiled.
        silent: Callable[..., Any] = np.errstate(all="ignore")(_in_python(self._dispatcher))
        return silent


def _in_python(value: Any) -> Any:
    """A compiled function as plain Python, with every one that it calls made so too. Anything else as it is."""
    if callable(value) and value in PYTHON_FORMS:
        return PYTHON_FORMS[value]
    if not isinstance(value, Dispatcher):
        return value
    function = value.py_func
    used = function.__globals__.keys() & function.__code__.co_names
    return FunctionType(function.__code__, {name: _in_python(function.__globals__[name]) for name in used})
