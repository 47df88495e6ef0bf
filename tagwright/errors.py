"""The errors that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class TagwrightError(Exception):
    """A fault that the caller can mend. Its message names the value and the next step."""


def brief(value: object, width: int = 60) -> str:
    """A value quoted for a message, which must stay short however large the value is."""
    text = repr(value)
    return text if len(text) <= width else f"{text[:width]}…"


def check_choice(what: str, value: object, choices: Iterable[str]) -> None:
    options = list(choices)
    if value not in options:
        raise TagwrightError(f"Unknown {what} {brief(value)}. Choose one of: {', '.join(options)}.")


def validation_summary(error: "ValidationError") -> str:
    """The first few faults that pydantic found, on one line."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))[:60]}: {fault['msg']}".removeprefix(": ").replace("Value error, ", "")
        for fault in error.errors()[:3]
    )


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turns a failed import into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TagwrightError(
            f"{purpose} needs the `{extra}` extra ({error.name} is not installed). "
            f'In a clone of Tagwright, run: pip install ".[{extra}]"'
        ) from error
