"""Results that are lists, cut into pages that fit a host's limit."""

import json
from collections.abc import Callable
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


class Page(Result):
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
        lines = [
            f"{paging}model={self.model} {heading}".rstrip(),
            *(f"note: {note}" for note in self.notes or ()),
        ]
        return "\n".join(lines + ([item.line() for item in items] or ["(none found)"]))


_Item = TypeVar("_Item", bound=Item)


def paginate(
    total: int,
    item_at: Callable[[int], _Item],
    offset: int,
    budget: int,
    notes: list[str],
    limit: int | None = None,
) -> tuple[list[_Item], dict[str, Any]]:
    """The items from `offset` whose text and JSON together fit `budget` bytes, and the page's own fields."""
    if offset and offset >= total:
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
    paging = {} if len(items) == total else {"total": total, "next_offset": stop if stop < total else None}
    return items, {**paging, "notes": notes or None}


def shown(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Text that a result can carry. What no page could hold is shortened, and says so."""
    return encodable(
        text if len(text) <= longest else f"{text[: longest // 10]}…[shortened from {len(text)} characters]"
    )


def one_line(text: str) -> str:
    return " ".join(text.split())
