"""From a call to a collection's answer, and from that to a page."""

import math
import time
import zlib
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from tagwright.errors import TagwrightError, brief
from tagwright.progress import Progress
from tagwright.text.normalise import encodable
from tagwright.tools.support.pages import Item, paginate
from tagwright.tools.support.source import SourceArguments, open_source
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.collection.questions.base import Question

_Item = TypeVar("_Item", bound=Item)
# With a path, next_offset is a position and then six digits that check what the page came from. The client carries
# them, so the check holds across clients, restarts and replicas. A smaller offset is a plain position.
_CHECKED = 1_000_000
_ALWAYS_WHOLE_BYTES = 6000
_GO_ON = {
    True: "total counts only that part. Follow next_offset to go on from there.",
    False: "All counts and ranks cover only that part. "
    "Repeat this call with offset 0 to go on from there, until the result is not partial.",
}


class Asked:
    def __init__(self, workspace: Workspace, call: SourceArguments, question: "Question", progress: Progress) -> None:
        deadline = time.monotonic() + workspace.call_seconds
        opened = open_source(workspace, call)
        self._files = opened.files
        self._budget = workspace.result_bytes
        is_checked = self._files is not None and call.offset >= _CHECKED
        self.position = call.offset // _CHECKED if is_checked else call.offset
        if not self._files and opened.size < _ALWAYS_WHOLE_BYTES:
            deadline = math.inf
        self.answer = opened.collection.ask(question, deadline, progress, self.position)
        if is_checked and call.offset % _CHECKED != self._check:
            raise TagwrightError(
                f"{brief(call.path, 200)} or its partial result has changed since the first page, or {call.offset} is "
                "no next_offset of it. Results could be skipped or repeated, so start again with offset 0."
            )

    @cached_property
    def _check(self) -> int:
        answer = self.answer
        covered = answer.characters if answer.extent and not answer.in_order else 0
        return zlib.crc32(self._files.digest, covered) % _CHECKED if self._files else 0

    def page(
        self, item_of: Callable[[Any], _Item], limit: int | None = None, reserved: int = 0, advice: str = ""
    ) -> tuple[list[_Item], dict[str, Any]]:
        """The items, and the fields of `Page`. `reserved` bytes are left free, and `advice` is a further note."""
        answer = self.answer
        notes = [encodable(note) for note in (*answer.notes, advice.strip()) if note]
        if answer.extent:
            opening = f"PARTIAL RESULT: the time for one call ran out ({encodable(answer.extent)})."
            notes.insert(0, f"{opening} {_GO_ON[answer.in_order]}")
        items, fields = paginate(
            len(answer.items),
            lambda number: item_of(answer.record(number)),
            self.position,
            self._budget - reserved,
            notes,
            limit,
            is_open=answer.in_order and answer.extent is not None,
        )
        if self._files and fields.get("next_offset"):
            fields["next_offset"] = fields["next_offset"] * _CHECKED + self._check
        partial = True if answer.extent else None
        return items, fields | {"partial": partial, "model": answer.model, "answered_by": answer.answered_by}
