"""How long work reports on itself."""

from collections.abc import Callable

# Called now and then with the amount done and, if it is known, the amount in all. It may raise to cancel the work.
Progress = Callable[[float, float | None], None]
# From a title to a `Progress`, for work that has several stages.
ProgressMaker = Callable[[str], Progress]


def no_progress(done: float, total: float | None) -> None:
    """For a caller who does not watch."""
