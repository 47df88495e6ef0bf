"""Tables for a terminal, in which users' text stays text."""

from collections.abc import Iterable

from rich import box
from rich.table import Table
from rich.text import Text

from tagwright.text.normalise import printable


def table(title: str, columns: list[str], rows: Iterable[Iterable[str]], left: int = 1) -> Table:
    """The first `left` columns hold words and the rest figures. No cell is read as markup, and none is cut."""
    made = Table(
        title=Text(printable(title)),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for number, column in enumerate(columns):
        made.add_column(Text(printable(column)), justify="left" if number < left else "right", overflow="fold")
    for row in rows:
        made.add_row(*(Text(printable(cell)) for cell in row))
    return made
