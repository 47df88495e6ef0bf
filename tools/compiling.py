"""Compiling ahead of time all that the tools use."""

from typing import Any

from tagwright.decoding.background import COMPILER
from tagwright.tools.registry import TOOLS
from tagwright.tools.support.workspace import Workspace

_TEXT = "Dr. Anna Berg can book it. She said so"
_TABLES = {"observations": ["x"], "start": {"A": 1}, "transitions": {}, "emissions": {"A": {"x": 1}}}
_CALLS: list[tuple[str, dict[str, Any]]] = [
    ("tag_pos", {"text": _TEXT, "model": "crf", "confidence": True}),
    ("tag_pos", {"text": _TEXT, "model": "bilstm"}),
    ("find_entities", {"text": _TEXT, "labels": ["all"], "confidence": True}),
    ("find_phrases", {"text": _TEXT, "model": "crf", "pattern": "NOUN"}),
    ("explain_tag", {"text": _TEXT, "model": "crf", "word": "book"}),
    ("viterbi", _TABLES),
]


def compile_all() -> None:
    """The machine code is kept on disk, so that no later process needs to compile."""
    workspace = Workspace(cache=False)  # kept tags would spare the loops
    with COMPILER.eagerly():
        for tool, arguments in _CALLS:
            TOOLS[tool](workspace, arguments)
