"""Passages with their text, their row's other values and their place masked, to be searched and counted."""

import json
import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from cachetools import LRUCache

from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.masking.aliases import Aliases
from tagwright.masking.finder import FOREIGN
from tagwright.masking.masker import Masker
from tagwright.tagging.batches import batched

_BATCH_CHARACTERS = 50_000
_KEPT_CHARACTERS = 100_000_000
_KEPT_NAMES = 100_000
_Cell = tuple[str, str]  # a text, and the name of its column


class MaskedPassages:
    """Safe to share between threads."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self.aliases = Aliases()
        # Each page of a result must be of the same text, though more names are known by then.
        self.file_name = lru_cache(_KEPT_NAMES)(masker.mask_file_name)
        self._cells: LRUCache[_Cell, str] = LRUCache(_KEPT_CHARACTERS, lambda text: len(text) + 200)
        self._lock = threading.Lock()

    def __call__(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """A sentence that is not English is hidden whole, and a text that starts with little else is refused."""
        for number, batch in enumerate(batched(passages, lambda passage: len(passage.text), _BATCH_CHARACTERS)):
            masked = self._masked([cell for passage in batch for cell in _cells(passage)])
            headers: dict[int, list[str]] = {}
            copies = [self._copy(passage, masked, headers) for passage in batch]
            lost = (
                len(old.text) - len(new.text)
                for old, new in zip(batch, copies, strict=True)
                if f"<{FOREIGN}_" in new.text
            )
            if number == 0 and 2 * sum(lost) > sum(len(passage.text) for passage in batch):
                raise TagwrightError("Most of this text is not English, and only English can be masked. Read another.")
            yield from copies

    def _copy(self, passage: Passage, masked: dict[_Cell, str], headers: dict[int, list[str]]) -> Passage:
        def changed(value: Any, column: str = "") -> Any:
            text = masked[_as_text(value), column]
            return value if text == _as_text(value) else text

        return replace(
            passage,
            text=changed(passage.text, _column_of(passage.text, passage)),
            file="".join(map(self.file_name, re.split(r"([/\\])", passage.file))),
            id=changed(passage.id, _column_of(passage.id, passage)),
            sheet=changed(passage.sheet),
            column=changed(passage.column),
            header=headers.setdefault(id(passage.header), list(map(changed, passage.header))),
            values=list(map(changed, passage.values, passage.header)),
            kept={column: changed(value, column) for column, value in passage.kept.items()},
        )

    def _masked(self, cells: list[_Cell]) -> dict[_Cell, str]:
        with self._lock:
            masked = {cell: self._cells[cell] for cell in cells if cell in self._cells}
        fresh = [cell for cell in dict.fromkeys(cells) if cell not in masked]
        texts = [text for text, _ in fresh]
        found = self._masker.finder.find(texts, [column for _, column in fresh], hide_foreign=True)
        hidden = self._masker.mapping.hide(texts, list(map(self.aliases.link, found)), keep_lines=True)
        with self._lock:
            self._cells.update(zip(fresh, hidden, strict=True))
        return masked | dict(zip(fresh, hidden, strict=True))


def _cells(passage: Passage) -> list[_Cell]:
    named = [(each, _column_of(each, passage)) for each in (passage.text, passage.id)]
    named += zip(passage.values, passage.header, strict=False)
    named += [(value, column) for column, value in passage.kept.items()]
    named += [(name, "") for name in (passage.sheet, passage.column, *passage.header)]
    return [(_as_text(value), column) for value, column in named]


def _column_of(value: Any, passage: Passage) -> str:
    return next((column for column, each in zip(passage.header, passage.values, strict=False) if each == value), "")


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
