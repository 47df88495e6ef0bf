"""Where to look to check an item that stands for many mentions."""

from typing import TYPE_CHECKING

from tagwright.tools.support.pages import Placed, place_fields

if TYPE_CHECKING:
    from tagwright.search.places import Place


class Spot(Placed):
    start: int | None = None
    end: int | None = None

    def line(self) -> str:
        return self.where().rstrip() or f"{self.start}-{self.end}"


def spot_of(place: "Place") -> Spot:
    """A file's row is enough to check it by. Only inline text, which has no rows, pays for offsets."""
    fields = place_fields(place.passage, place.start)
    offset = place.passage.offset
    return Spot(**fields) if "file" in fields else Spot(start=offset + place.start, end=offset + place.end)
