"""Local, explainable part-of-speech and named-entity tagging.

Importing this package loads no model and no heavy library; `load` does.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tagwright.document import Document, Entity, Sentence
from tagwright.errors import TagwrightError
from tagwright.tagging.loading import load
from tagwright.telemetry import switch_off_telemetry

if TYPE_CHECKING:
    from tagwright.collection.collection import Collection
    from tagwright.evals.api import evaluate
    from tagwright.io.inputs import read
    from tagwright.masking.masker import Masker
    from tagwright.tagging.tagger import Tagger
    from tagwright.trainer import train

__version__ = "0.1.0"
__all__ = [
    "Collection",
    "Document",
    "Entity",
    "Masker",
    "Sentence",
    "Tagger",
    "TagwrightError",
    "evaluate",
    "load",
    "read",
    "train",
]
# Each is imported when it is first used.
_HOMES = {
    "Collection": "collection.collection",
    "Masker": "masking.masker",
    "Tagger": "tagging.tagger",
    "evaluate": "evals.api",
    "read": "io.inputs",
    "train": "trainer",
}

switch_off_telemetry()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tagwright' has no attribute {name!r}")
    return getattr(import_module(f"tagwright.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
