"""What a run has spent, and the limit that it must keep."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tagwright.prompts.llm.prices import dollars


class OverBudget(Exception):
    """The request was not sent, because it could take the run past its limit."""


class Budget:
    """Each request reserves the most that it can cost, so requests in flight cannot overrun the limit."""

    def __init__(self, limit_usd: float | None = None) -> None:
        self.limit_usd = limit_usd
        self.spent_usd = 0.0
        self.unconfirmed_usd = 0.0
        """The part of `spent_usd` that is a worst case, for requests whose usage never came."""
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserving(self, most_usd: float) -> Iterator[None]:
        with self._changed:
            while self.limit_usd is not None and self.spent_usd + sum(self._reserved) + most_usd > self.limit_usd:
                if not self._reserved:
                    raise OverBudget
                self._changed.wait()
            self._reserved.append(most_usd)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(most_usd)
                self._changed.notify_all()

    def spend(self, usd: float, *, confirmed: bool = True) -> None:
        with self._changed:
            self.spent_usd += usd
            if not confirmed:
                self.unconfirmed_usd += usd

    def summary(self) -> str:
        """Empty if nothing is known to be spent."""
        if self.unconfirmed_usd:
            return (
                f"New requests cost up to {dollars(self.spent_usd)}. Of that, {dollars(self.unconfirmed_usd)} is the "
                "most that requests which failed or gave no usage can have been billed."
            )
        return f"New requests cost {dollars(self.spent_usd)}." if self.spent_usd else ""
