"""The files that a user names, and those in folders. One that cannot be read does not stop the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import STANDARD_INPUT, UnreadableFile, kind_of
from tagwright.io.passage import Passage
from tagwright.io.tables.columns import folded
from tagwright.io.texts import READABLE, files_under, read_passages

_NOT_PLAIN_TEXT = (
    "conllu conll iob2 json xml rtf doc docm xls xlsm ppt pptx odt ods odp epub msg mbox mht mhtml zip parquet".split()
)


@dataclass
class Inputs:
    """Iterate over it for the passages of its files."""

    files: dict[str, Path]
    """By their names in results. A lone file's is empty."""
    columns: Sequence[str] = ()
    keep_columns: Sequence[str] = ()
    stdin_kind: str | None = None
    notes: list[str] = field(default_factory=list)
    """What was passed over, and why. It grows as the files are read."""
    failed: list[Path] = field(default_factory=list)
    """The files that were skipped or read only in part."""

    def __iter__(self) -> Iterator[Passage]:
        failures: list[UnreadableFile] = []
        columns_met: set[str | None] = set()
        for name, path in self.files.items():
            last = None
            try:
                for last in self._read(name, path):
                    columns_met.add(last.column)
                    columns_met.update(last.kept)
                    yield last
            except UnreadableFile as error:
                if len(self.files) == 1:
                    raise
                self.failed.append(path)
                if last is None:
                    failures.append(error)
                    self.notes.append(f"Skipped: {error}")
                else:
                    self.notes.append(f"Read only in part: {error}")
        if failures and len(failures) == len(self.files):
            raise UnreadableFile(f"None of the {len(failures):,} files could be read. The first: {failures[0]}")
        self._note_unused(columns_met)

    def _read(self, name: str, path: Path) -> Iterator[Passage]:
        kind = self.stdin_kind if path == STANDARD_INPUT else None
        return read_passages(path, self.columns, name, kind, keep_columns=self.keep_columns, notes=self.notes)

    def _note_unused(self, columns_met: set[str | None]) -> None:
        met = {folded(column) for column in columns_met if column}
        wanted = [*(self.columns if len(self.columns) > 1 else ()), *self.keep_columns]
        for column in wanted:
            if folded(column) not in met:
                self.notes.append(f"No row had anything in a column called {brief(column)}. Check its spelling.")


def read(
    paths: str | Path | Iterable[str | Path], columns: str | Sequence[str] = (), keep_columns: str | Sequence[str] = ()
) -> Inputs:
    """The passages of files and folders. After reading them, see `notes` for what was passed over."""
    given = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
    inputs = Inputs({}, _as_list(columns), _as_list(keep_columns))
    others: list[Path] = []
    for path in given:
        if path.is_dir():
            found, passed_over = files_under(path)
            inputs.files |= {str(each.relative_to(path) if len(given) == 1 else each): each for each in found}
            others += passed_over
        elif path != STANDARD_INPUT and not path.exists():
            raise TagwrightError(f"There is no file or folder {path}. To tag the text itself, pass it with --text.")
        elif kind_of(path) in _NOT_PLAIN_TEXT:
            raise TagwrightError(
                f"{path} is a .{kind_of(path)} file, which is not read. Save it as one of: .{', .'.join(READABLE)}."
            )
        else:
            inputs.files["" if len(given) == 1 else str(path)] = path
    if others:
        inputs.notes.append(f"Not read, being of other kinds: {len(others)} file(s), such as {others[0]}")
    return inputs


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
