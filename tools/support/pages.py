"""Results that are lists, cut into pages that fit a host's limit."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from tagwright.errors import TagwrightError
from tagwright.text.normalise import encodable
from tagwright.tools.support.definition import Result

if TYPE_CHECKING:
    from tagwright.collection.questions.records import Counted

_ENVELOPE_BYTES = 800  # the protocol's own fields, and the page's heading in both forms
_LONGEST_TEXT = 2000
LONGEST_NAME = 200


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


class Spot(Placed):
    """Where to look to check an item."""

    start: int | None = None
    end: int | None = None

    def line(self) -> str:
        return self.where().rstrip() or f"{self.start}-{self.end}"


def place_fields(place: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `Placed`, from a record's. Inline text has none."""
    fields = {name: place[name] for name in Placed.model_fields if place.get(name) is not None}
    for name in fields.keys() & {"sheet", "column", "id"}:
        fields[name] = shown(str(fields[name]), LONGEST_NAME)
    return fields


def spot_of(place: Mapping[str, Any]) -> Spot:
    """A file's row is enough to check it by. Only inline text, which has no rows, pays for offsets."""
    return Spot(**place_fields(place)) if "file" in place else Spot(start=place["start"], end=place["end"])


def counted_fields(record: "Counted") -> dict[str, Any]:
    return {"count": record.count, "group": record.group and shown(record.group, LONGEST_NAME), "rest": record.rest}


def count_text(count: int, group: str | None, rest: int | None) -> str:
    return (
        f"x{count}" + ("" if group is None else f" group={one_line(group)}") + ("" if rest is None else f" rest={rest}")
    )


class Page(Result):
    partial: bool | None = None
    total: int | None = None
    next_offset: int | None = None
    model: str
    answered_by: dict[str, int] | None = None
    notes: list[str] | None = None

    def structured(self) -> dict[str, Any]:
        """Only a part of the answer has `total` and `next_offset`, which is null on the last page."""
        fields = super().structured()
        return fields if self.total is None else {"total": self.total, "next_offset": self.next_offset} | fields

    def listing(self, items: list[Any], heading: str = "") -> str:
        paging = "" if self.total is None else f"total={self.total} next_offset={json.dumps(self.next_offset)} "
        partial = "partial=true " if self.partial else ""
        shares = ",".join(f"{model}:{count}" for model, count in (self.answered_by or {}).items())
        models = f"model={self.model} answered_by={shares}" if shares else f"model={self.model}"
        lines = [
            f"{partial}{paging}{models} {heading}".rstrip(),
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
    is_open: bool = False,
) -> tuple[list[_Item], dict[str, Any]]:
    """The items from `offset` whose text and JSON together fit `budget` bytes, and the page's own fields.

    A list `is_open` if later work may add to its end.
    """
    if offset > total and not is_open:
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
    has_more = stop < total or is_open
    paging = {"total": total, "next_offset": stop if has_more else None} if offset or has_more else {}
    return items, {**paging, "notes": notes or None}


def shown(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Text that a result can carry. What no page could hold is shortened, and says so."""
    return encodable(
        text if len(text) <= longest else f"{text[: longest // 10]}…[shortened from {len(text)} characters]"
    )


def one_line(text: str) -> str:
    return " ".join(text.split())
