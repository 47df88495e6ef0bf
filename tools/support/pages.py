"""Results that are lists, cut into pages that fit a host's limit."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.text.normalise import encodable
from tagwright.tools.support.definition import Result

_ENVELOPE_BYTES = 700  # the protocol's own fields, and the page's heading in both forms
_LONGEST_TEXT = 2000
_LONGEST_NAME = 200


class Item(BaseModel):
    def line(self) -> str:
        raise NotImplementedError


class Placed(Item):
    file: str | None = None
    sheet: str | None = None
    page: int | None = None
    row: int | None = None
    column: str | None = None
    id: str | None = None

    def where(self) -> str:
        if self.file is None:
            return ""
        page = None if self.page is None else f"p{self.page}"
        parts = (self.file, self.sheet, page, self.row, self.column)
        place = ":".join(str(part) for part in parts if part is not None)
        return f"{place} " if self.id is None else f"{place} (id {self.id}) "


def place_fields(passage: Passage, position: int) -> dict[str, Any]:
    """The fields of `Placed` for a position in a passage. Inline text has none."""
    place = passage.place_of(position)
    for name in place.keys() & {"sheet", "column", "id"}:
        place[name] = shown(str(place[name]), _LONGEST_NAME)
    return place


@dataclass(frozen=True)
class Coverage:
    """How much of its text a result stands for."""

    extent: str | None = None
    """How far the work has come, in words. None when it is finished."""
    in_order: bool = False
    """Whether the items are in the text's order, so that more work only adds to their end."""
    was_partial: bool = False

    @property
    def is_whole(self) -> bool:
        return self.extent is None

    def note(self) -> str:
        opening = f"PARTIAL RESULT: the time for one call ran out ({self.extent})."
        if self.in_order:
            return f"{opening} total counts only that part. Follow next_offset to go on from there."
        return (
            f"{opening} All counts and ranks cover only that part. "
            "Repeat this call with offset 0 to go on from there, until the result is not partial."
        )


_WHOLE = Coverage()


class Page(Result):
    partial: bool | None = None
    total: int | None = None
    next_offset: int | None = None
    model: str
    notes: list[str] | None = None

    def structured(self) -> dict[str, Any]:
        """Only a part of the answer has `total` and `next_offset`, which is null on the last page."""
        fields = super().structured()
        return fields if self.total is None else {"total": self.total, "next_offset": self.next_offset} | fields

    def listing(self, items: list[Any], heading: str = "") -> str:
        paging = "" if self.total is None else f"total={self.total} next_offset={json.dumps(self.next_offset)} "
        partial = "partial=true " if self.partial else ""
        lines = [
            f"{partial}{paging}model={self.model} {heading}".rstrip(),
            *(f"note: {note}" for note in self.notes or ()),
        ]
        nothing = "(none so far)" if self.partial else "(none found)"
        return "\n".join(lines + ([item.line() for item in items] or [nothing]))


_Item = TypeVar("_Item", bound=Item)


def paginate(
    total: int,
    item_at: Callable[[int], _Item],
    offset: int,
    budget: int,
    notes: list[str],
    limit: int | None = None,
    coverage: Coverage = _WHOLE,
) -> tuple[list[_Item], dict[str, Any]]:
    """The items from `offset` whose text and JSON together fit `budget` bytes, and the page's own fields."""
    if not coverage.is_whole:
        notes = [coverage.note(), *notes]
    # A partial list's last page points at its end, where the rest of the text may add nothing.
    elif offset > total or (0 < offset == total and not coverage.was_partial):
        raise TagwrightError(
            f"The offset {offset} is past the end: there are {total} in all. Use 0, or a next_offset from a result."
        )
    items: list[_Item] = []
    room = budget - _ENVELOPE_BYTES - 2 * sum(len(json.dumps(note)) for note in notes)
    for at in range(offset, min(total, offset + (limit or total))):
        item = item_at(at)
        room -= (
            len(item.model_dump_json(exclude_none=True).encode())
            + len(json.dumps(item.line(), ensure_ascii=False).encode())
            + 1
        )
        if room < 0 and items:
            break
        items.append(item)
    stop = offset + len(items)
    has_more = stop < total or (coverage.in_order and not coverage.is_whole)
    paging = {"total": total, "next_offset": stop if has_more else None} if offset or has_more else {}
    return items, {**paging, "partial": None if coverage.is_whole else True, "notes": notes or None}


def shown(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Text that a result can carry. What no page could hold is shortened, and says so."""
    return encodable(
        text if len(text) <= longest else f"{text[: longest // 10]}…[shortened from {len(text)} characters]"
    )


def one_line(text: str) -> str:
    return " ".join(text.split())
