"""The folders that the tools may read, and what they hold."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import kind_of
from tagwright.io.tables.whole import table_columns
from tagwright.io.texts import READABLE, entries_under
from tagwright.text.normalise import encodable

_LONGEST_NAME = 256
_ENTRIES_SHOWN, _FILES_SHOWN_IN_A_FOLDER, _FILES_COUNTED = 30, 3, 1000
_LONGEST_LISTING = 2500


class Roots(list[Path]):
    """Their real paths."""

    def __init__(self, given: Iterable[str | Path]) -> None:
        self._as_given = [Path(root).expanduser().absolute() for root in given]
        super().__init__(root.resolve() for root in self._as_given)
        for root in self:
            if not root.is_dir():
                raise TagwrightError(f"The root {root} is not a folder. Pass --root with a folder that exists.")

    def root_of(self, real: Path) -> Path | None:
        return next((root for root in self if real.is_relative_to(root)), None)

    def locate(self, path: str) -> tuple[Path, Path]:
        """A path's real place and the root that holds it. One outside the roots gets one answer, there or not."""
        if not self:
            raise TagwrightError(
                "Reading files is off. Pass the text itself as `text`, or have the operator start the server "
                "with --root DIR."
            )
        places = self._places(path)
        for real, root in places:
            if os.path.exists(real):  # noqa: PTH110  (which, unlike Path's, takes a name of any length)
                return real, root
        if not places:
            raise TagwrightError(
                f"The path {brief(path, 200)} is outside the folders that may be read. Give a path inside: "
                f"{', '.join(map(str, self))}. {self.holdings()}"
            )
        real, root = places[0]
        nearest = next(folder for folder in real.parents if os.path.isdir(folder))  # noqa: PTH112
        raise TagwrightError(
            f"There is no file or folder {brief(path, 200)}. {self.holdings(None if nearest == root else nearest)}"
        )

    def _places(self, path: str) -> list[tuple[Path, Path]]:
        """Its spelling is checked first, since on Windows even resolving a share's name connects to its host."""
        places = []
        with suppress(OSError, ValueError, RuntimeError):
            given = Path(path).expanduser() if path.startswith(("~/", "~\\")) else Path(path)
            if PureWindowsPath(path).drive.startswith("\\\\") and not given.is_absolute():
                return []
            for base in self:
                spelt = Path(os.path.normpath(base / given))
                if any(map(spelt.is_relative_to, (*self, *self._as_given))):
                    real = spelt.resolve()  # and again, for links
                    places += [(real, root)] if (root := self.root_of(real)) else []
        return places

    def named_by(self, text: str) -> str | None:
        """ "file" or "folder", if the text is just the name of one that can be read."""
        name = text.strip()
        if 0 < len(name) < _LONGEST_NAME:
            for real, _ in self._places(name):
                if os.path.isdir(real):  # noqa: PTH112
                    return "folder"
                if kind_of(real) in READABLE and os.path.isfile(real):  # noqa: PTH113
                    return "file"
        return None

    def holdings(self, folder: Path | None = None) -> str:
        """The files and folders of `folder`, or of every root, with each table's columns."""
        entries = []
        for each in [folder] if folder else self:
            with suppress(OSError):
                entries += [path for path in sorted(each.iterdir()) if not path.name.startswith((".", "~$"))]
        entries = [path for path in entries if (path.is_dir() and not path.is_symlink()) or self._is_readable(path)]
        shown: list[str] = []
        for path in entries[:_ENTRIES_SHOWN]:
            if sum(map(len, shown)) < _LONGEST_LISTING:
                shown.append(self._folder(path) if path.is_dir() else self._file(path))
        if len(entries) > len(shown):
            shown.append(f"and {len(entries) - len(shown):,} more")
        return encodable(f'These can be read as `path`: {"; ".join(shown) or "nothing yet"}. "." is a whole root.')

    def _is_readable(self, path: Path) -> bool:
        return kind_of(path) in READABLE and bool(self._places(str(path))) and path.is_file()

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root_of(path) or "").as_posix()

    def _file(self, path: Path) -> str:
        with suppress(TagwrightError):
            if columns := table_columns(path):
                listed = ", ".join(columns)
                return f"{self._name(path)} (columns: {listed[:400]}{'…' if len(listed) > 400 else ''})"
        return self._name(path)

    def _folder(self, folder: Path) -> str:
        files: list[Path] = []
        with suppress(TagwrightError):
            files += (Path(entry) for entry in islice(entries_under(folder), _FILES_COUNTED))
        count = f"{len(files):,}{'+' if len(files) == _FILES_COUNTED else ''}"
        first = ", ".join(map(self._file, islice(filter(self._is_readable, files), _FILES_SHOWN_IN_A_FOLDER)))
        return f"{self._name(folder)}/ ({count} file(s){f', such as {first}' if first else ''})"
