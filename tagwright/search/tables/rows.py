"""Choosing a table's rows with `where`, and grouping them with `by`."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import regex

from tagwright.errors import TagwrightError, brief
from tagwright.search.tables.cells import Amount, Moment, amounts_in, cell_text, habits, moments_in

_Reading = TypeVar("_Reading")
Rows = Sequence[Mapping[str, Any]]
BLANK = "(blank)"
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}
_TEST = regex.compile(r"""\s*(?|"(.+?)"|'(.+?)'|`(.+?)`|(.+?))\s*([<>=!]=|<>|=[<>]|!~|[<>=~≤≥≠])\s*(.*)""", regex.S)
_QUOTED = regex.compile(r"""(["'])((?:(?!\1).)*)\1""")
_SECOND_TEST = regex.compile(r"(?i)(?:\s(?:and|or)\s|[,;&|])\s*\w[\w ]*[<>=!~]|^[<>=]|^[\d.]+\s*[<>]")
_PERIODS = {"year": 1, "month": 2, "day": 3}
_BY_PERIOD = regex.compile(r"(?i)(?P<column>.+?)\s*[:.]\s*(?P<period>year|month|day)")
_SYNONYMS = {"yes": "true", "no": "false"}
_VALUES_SHOWN = 12
_CELLS_SAMPLED = 200


class RowTest(NamedTuple):
    written: str
    column: str
    sign: str
    values: list[str]
    """A cell need only equal or contain one of them."""


def parse_where(where: str | Sequence[str]) -> list[RowTest]:
    tests = []
    for written in [where] if isinstance(where, str) else where:
        match = _TEST.fullmatch(written) if isinstance(written, str) else None
        quoted = match and _QUOTED.fullmatch(match[3].strip())
        if not match or (not quoted and _SECOND_TEST.search(match[3])):
            raise TagwrightError(
                f"{brief(written)} is not one test. Give each test a column, a sign (= != < <= > >=, or ~ for "
                'contains) and a value, as in ["stars<=2", "country=DE|FR"].'
            )
        sign = _SIGNS.get(match[2], match[2])
        values = [quoted[2]] if quoted else [match[3]] if sign[0] in "<>" else match[3].split("|")
        tests.append(RowTest(written, match[1], sign, [cell_text(value).casefold() for value in values]))
    return tests


def passing(tests: Sequence[RowTest], rows: Rows, notes: list[str]) -> list[bool]:
    """Whether each row passes every test. `rows` are all those of one table, since its other cells settle "3/4/24"."""
    passed = [True] * len(rows)
    for test in tests:
        column = _Column(rows, test.column)
        verdicts = [column.verdicts(test, value) for value in test.values]
        passes = {cell: any(each[cell] for each in verdicts) != (test.sign[0] == "!") for cell in column.counts}
        if unread := [cell for cell in column.counts if cell and verdicts[0][cell] is None and test.sign[0] in "<>"]:
            count = sum(column.counts[cell] for cell in unread)
            notes.append(f"{count} row(s) were left out: {brief(test.written)} cannot judge {brief(unread[:3])}.")
        if not any(passes.values()):
            common = [cell for cell, _ in Counter(column.cells).most_common(_VALUES_SHOWN)]
            notes.append(f"No row passes {brief(test.written)}. That column's commonest values: {brief(common, 200)}.")
        passed = [so_far and passes[cell.casefold()] for so_far, cell in zip(passed, column.cells, strict=True)]
    return passed


def group_keys(by: str, rows: Rows) -> list[str]:
    """Each row's group. Dates go by month, unless `by` names a period, as "date:year" does."""
    match = None if _spellings(rows, by) else _BY_PERIOD.fullmatch(by.strip())
    name, period = (match["column"], match["period"].lower()) if match else (by, None)
    column = _Column(rows, name)
    cells = column.cells
    if period or column.holds_dates(bare_digits=False):
        length = _PERIODS[period or "month"]
        keys = column.judged(moments_in, lambda moment: "-".join(f"{part:02}" for part in moment[:length]))
        if cells and not any(keys.values()):
            raise TagwrightError(f"{brief(name)} holds no dates, but {brief(cells[0])}. Leave out :{period}.")
    else:
        keys = dict.fromkeys(column.counts)
    for cell in cells:
        keys[cell.casefold()] = keys[cell.casefold()] or cell or BLANK  # "de" joins "DE"
    return [keys[cell.casefold()] for cell in cells]


def _spellings(rows: Rows, column: str) -> list[str]:
    def plain(name: str) -> str:
        return cell_text(name).replace("_", " ").casefold()

    return sorted((name for name in _columns(rows) if plain(name) == plain(column)), key=column.__ne__)


def _columns(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for header in dict.fromkeys(map(tuple, rows)) for name in header))


class _Column:
    def __init__(self, rows: Rows, name: str) -> None:
        self._name = brief(name)
        names = _spellings(rows, name)
        if rows and not names:
            raise TagwrightError(f"There is no column {self._name}. Choose one of: {brief(_columns(rows), 400)}.")
        values = [next((row[name] for name in names if name in row), None) for row in rows]
        self._has_floats = float in set(map(type, values))
        self.cells = list(map(cell_text, values))
        self.counts = Counter(map(str.casefold, self.cells))
        self._read_all = cache(lambda read: {cell: read(cell) for cell in self.counts})

    def holds_dates(self, bare_digits: bool) -> bool:
        """Whether most of its cells with a digit do. `bare_digits` lets 20240331 and 2024 count."""
        sample = list(islice((cell for cell in self.counts if any(map(str.isdigit, cell))), _CELLS_SAMPLED))
        return 2 * sum(bool(moments_in(cell)) for cell in sample if bare_digits or not cell.isdigit()) > len(sample)

    def verdicts(self, test: RowTest, value: str) -> Mapping[str, bool | None]:
        """For each cell, before any "!". None where it cannot be compared with `value`."""
        sign = test.sign.removeprefix("!")
        if sign == "~":
            return {cell: value in cell for cell in self.counts}
        is_code = sign == "=" and regex.match(r"0\d+$|\+", value)  # a postcode or a telephone number
        compared = None if is_code else self._as_dates(sign, value) or self._as_amounts(sign, value)
        if sign == "=":
            equal = {value, _SYNONYMS.get(value), *(word for word, same in _SYNONYMS.items() if same == value)}
            return {cell: cell in equal or bool(compared and compared[cell]) for cell in self.counts}
        if not compared and any(self.counts):
            raise TagwrightError(
                f"{brief(test.written)} needs numbers or dates on both sides, and {self._name} holds "
                f"{brief(max(filter(None, self.counts), key=self.counts.__getitem__))}. For text, use =, != or ~."
            )
        return compared or {"": None}

    def _as_dates(self, sign: str, value: str) -> dict[str, bool | None] | None:
        """A year or a month stands for all of its days."""
        if not moments_in(value) or not self.holds_dates(bare_digits=not value.isdigit()):
            return None
        goal = self._goal(moments_in, value)

        def compare(moment: Moment) -> bool | None:
            moment = moment + (0,) * 3 if len(moment) >= 3 else moment
            is_too_vague = len(moment) < len(goal) and moment == goal[: len(moment)]
            return None if is_too_vague else _ORDERS[sign](moment[: len(goal)], goal)

        return self.judged(moments_in, compare)

    def _as_amounts(self, sign: str, value: str) -> dict[str, bool | None] | None:
        units = amounts_in(value) and {
            each.unit for own in self._read_all(amounts_in).values() for each in own.values()
        }
        if not units:
            return None
        goal = self._goal(amounts_in, value)
        if not goal.unit and len(units - {""}) > 1 and sign != "=":
            raise TagwrightError(f"{self._name} mixes {brief(sorted(units - {''}))}. Add one to {value}, as its unit.")
        takes_any_unit = units == {""} or (not goal.unit and (len(units) == 1 or sign != "="))

        def compare(amount: Amount) -> bool | None:
            return _ORDERS[sign](amount.number, goal.number) if takes_any_unit or amount.unit == goal.unit else None

        return self.judged(amounts_in, compare)

    def _goal(self, read: Callable[[str], dict[str, _Reading]], value: str) -> _Reading:
        """A test's own value. A number is read as in English where it can be, and a date as its column is."""
        readings = read(value)
        meant = [readings["."]] if "." in readings else _meant(readings, habits(self._read_all(read).values()))
        if len(meant) > 1:
            raise TagwrightError(f"{brief(value)} can be read in two ways. Write it as in 2024-03-31.")
        return meant[0]

    def judged(self, read: Callable[[str], dict[str, _Reading]], judge: Callable[[_Reading], Any]) -> dict[str, Any]:
        """What `judge` says of each cell. One with two readings is refused only if it matters which is meant."""
        readings = self._read_all(read)
        shown = habits(readings.values())
        results = {}
        for cell, own in readings.items():
            # With nothing against it, a comma before three digits marks thousands.
            outcomes = set(map(judge, _meant(own, shown or ({"."} if "," in cell or self._has_floats else set()))))
            if len(outcomes) > 1:
                raise TagwrightError(
                    f"{brief(cell)} in {self._name} can be read in two ways, and the other cells do not settle it. "
                    "Save that column with dates as in 2024-03-31, or numbers as in 1500 or 1.5."
                )
            results[cell] = outcomes.pop() if outcomes else None
        return results


def _meant(readings: dict[str, _Reading], shown: set[str]) -> list[_Reading]:
    return list({readings[way] for way in shown if way in readings} or set(readings.values()))
