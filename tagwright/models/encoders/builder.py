"""What an engine and its export are made from."""

from collections.abc import Callable
from typing import Any

# A torch module from (piece ids, mask) to (batch, pieces, outputs), its tokenizer, and facts to keep beside it.
Builder = Callable[[], tuple[Any, Any, dict[str, Any]]]
