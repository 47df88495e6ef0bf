"""Which passages a question is about, and how its counts are grouped and ranked."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

from tagwright.errors import TagwrightError, brief
from tagwright.io.passage import Passage
from tagwright.search.distinctive import distinctive

BY_DOCUMENT = "document"
REST = "\0rest"  # the group of the rows that fail `where`, when the others are compared with them


class Ranked(NamedTuple):
    item: Any
    """It has a `count`."""
    group: str
    """Empty without `by`."""
    rest: int | None = None


class Selection:
    """The passages that pass `where`, and the group of each. Other rows are left out, or else kept as the rest."""

    def __init__(self, where: Sequence[str], by: str | None = None, keeps_rest: bool = False) -> None:
        self.by = by
        self.notes: list[str] = []
        self.lone_name = ""
        self.words: Counter[str] = Counter()
        """In each group."""
        self._tests = []
        if where:
            from tagwright.search.tables.rows import parse_where

            self._tests = parse_where(where)
        self._by_column = None if by and by.lower() == BY_DOCUMENT else by
        self._keeps_rest = keeps_rest
        self._groups: dict[Hashable, str] = {}

    @property
    def reads_cells(self) -> bool:
        return bool(self._tests or self._by_column)

    def choose(self, passages: list[Passage]) -> list[Passage]:
        """It takes them all at once, since a column's other cells settle what "3/4/24" or "1,500" means."""
        from tagwright.search.tables.rows import group_keys, passing

        rows = {passage.document_key: passage.cells for passage in passages if passage.header}
        asked = "where" if self._tests else f"by {brief(self.by)}"
        if passages and not rows:
            other = "" if self._tests else f', or set by to "{BY_DOCUMENT}"'
            raise TagwrightError(f"{asked} needs a table's columns, and this text has none. Leave it out{other}.")
        if others := {passage.file for passage in passages if not passage.header}:
            self.notes.append(f"{asked} left out {len(others)} file(s) with no columns, such as {min(others)}.")
        chosen = list(compress(rows, passing(self._tests, list(rows.values()), self.notes)))
        groups = group_keys(self._by_column, list(rows.values())) if self._by_column else [""] * len(rows)
        group_of = dict(zip(rows, groups, strict=True))
        self._groups = dict.fromkeys(rows if self._keeps_rest else (), REST) | {key: group_of[key] for key in chosen}
        return [passage for passage in passages if passage.document_key in self._groups]

    def group_of(self, passage: Passage) -> str:
        if self.by and not self._by_column:
            _, sheet, row = passage.document_key
            return ":".join(str(part) for part in (passage.file or self.lone_name, sheet, row) if part) or "text"
        return self._groups[passage.document_key] if self._groups else ""

    def distinctive(self, groups: Mapping[Any, Sequence[Any]], key: Callable[[Any], Hashable]) -> list[Ranked]:
        """The items that are more common in their group than outside it, the most surely so first."""
        everywhere: Counter[Hashable] = Counter()
        for items in groups.values():
            everywhere.update({key(item): item.count for item in items})
        all_words = self.words.total()
        scored = []
        for group, items in groups.items():
            by_key = {key(item): item for item in items if group != REST}
            counts = {name: item.count for name, item in by_key.items()}
            for each in distinctive(counts, everywhere, (self.words[group], all_words)):
                scored.append(((each.inside == 1, -each.score), Ranked(by_key[each.key], group, each.outside)))
        return [ranked for _, ranked in sorted(scored, key=lambda pair: pair[0])]

    def sides(self) -> str:
        """What `distinctive` compared."""
        if self.by:
            return f"Each of {len(self.words):,} group(s) is compared with the others, for its number of words."
        return f"count is in the chosen rows' {self.words['']:,} words, and rest in the other {self.words[REST]:,}."
