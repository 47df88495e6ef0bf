"""Where a loop's machine code is kept between runs."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache

# Its name lost a leading underscore between two releases of numba.
_BESIDE_SOURCE: Any = next(
    each for each in CompileResultCacheImpl._locator_classes if each.__name__.endswith("InTreeCacheLocator")
)


class _ReadOnlyLocator(_BESIDE_SOURCE):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """Here numba would pass over a folder that it cannot write to, and the code that is in it."""


class _ReadOnlyStore(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_ReadOnlyLocator,)


class _ReadOnlyCache(FunctionCache):  # type: ignore[misc]
    _impl_class = _ReadOnlyStore


class CodeCache:
    """Takes the place of a dispatcher's own cache. It also reads a read-only install, and mends damaged files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._caches = []
        with suppress(RuntimeError):  # neither the install nor the user's cache can be written to
            self._caches.append(FunctionCache(function))
        self._writable = self._caches.copy()
        with suppress(RuntimeError):  # there is no source file
            installed = _ReadOnlyCache(function)
            if not numba.config.CACHE_DIR and installed.cache_path != self.cache_path:
                self._caches.append(installed)

    @property
    def cache_path(self) -> str | None:
        return next((cache.cache_path for cache in self._writable), None)

    def holds(self, signature: Any, context: Any) -> bool:
        for cache in self._caches:
            with suppress(Exception):  # unpickling damaged bytes can raise nearly anything
                if cache._index_key(signature, context.codegen()) in cache._cache_file._load_index():
                    return True
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        for cache in self._caches:
            try:
                if (code := cache.load_overload(signature, context)) is not None:
                    return code
            except Exception:  # a full disk or a crash left a file empty or cut short, and it would fail on every run
                with suppress(OSError):
                    cache.flush()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        for cache in self._writable:
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # the code runs all the same
                cache.save_overload(signature, result)
