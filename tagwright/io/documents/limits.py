"""What is checked before a document is opened, and how a library's failure is reported."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagwright.errors import TagwrightError, brief
from tagwright.io.files import UnreadableFile

MOST_UNPACKED_BYTES = 100_000_000
MOST_PDF_BYTES = 500_000_000
MOST_PAGES = 5_000
# Office wraps a file that has a password in the container of its old formats, which starts with these bytes.
_OLD_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFile(
            f"{path} holds more than the limit of {limit // 10**6} MB for its kind. Split it, or save it as text."
        )


def check_office_file(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_OLD_OFFICE_CONTAINER)) == _OLD_OFFICE_CONTAINER:
            raise UnreadableFile(
                f"{path} is encrypted, or in an old Office format. Save it again as {path.suffix}, with no password."
            )
    # zipfile never unpacks more of a member than the archive declares, so the declared sizes can be trusted.
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), MOST_UNPACKED_BYTES)


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """The libraries raise errors of every type for a damaged file."""
    try:
        yield
    except TagwrightError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableFile(f"Cannot read {path}: {error.strerror}. Check the path and the file.") from error
        raise UnreadableFile(
            f"{path} is damaged, or is not a {path.suffix} file ({brief(str(error), 100)}). Save or fetch it again."
        ) from error
