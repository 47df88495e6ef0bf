"""How much of some long work is done, and how long the rest will take."""

import time
from collections import deque

_RECENT_SECONDS = 10
_SHORTEST_SAMPLE_SECONDS = 1


class Pace:
    """Only the last few seconds count, since work that was kept from an earlier call goes by much faster."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque()

    def record(self, done: float) -> None:
        now = time.monotonic()
        self._samples.append((now, done))
        while len(self._samples) > 2 and now - self._samples[1][0] > _RECENT_SECONDS:
            self._samples.popleft()

    def describe(self, done: float, total: float) -> str:
        """Such as "about 34% done, about 2 min left"."""
        description = f"about {min(99, int(100 * done / max(total, 1)))}% done"
        seconds = self._seconds_for(total - done)
        if seconds is None:
            return description
        left = f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"
        return f"{description}, about {left} left"

    def _seconds_for(self, amount: float) -> float | None:
        if not self._samples or amount <= 0:
            return None
        (first_time, first_done), (last_time, last_done) = self._samples[0], self._samples[-1]
        if last_time - first_time < _SHORTEST_SAMPLE_SECONDS or last_done <= first_done:
            return None
        return amount * (last_time - first_time) / (last_done - first_done)
