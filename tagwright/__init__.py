"""Local, explainable part-of-speech and named-entity tagging.

Importing this package loads no model and no heavy library; `load` does.
"""

from tagwright.document import Document, Entity, Sentence
from tagwright.errors import TagwrightError
from tagwright.io.inputs import read
from tagwright.tagging.loading import load

__version__ = "0.1.0"
__all__ = ["Document", "Entity", "Sentence", "TagwrightError", "load", "read"]
