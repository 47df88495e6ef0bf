"""Asking a chat model through the cache, within a budget."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tagwright.errors import TagwrightError
from tagwright.prompts.llm.cache import ReplyCache
from tagwright.prompts.llm.connect import connect
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import Reply, Request
from tagwright.prompts.llm.prices import CORE_HOUR_USD, PriceList


class OverBudget(Exception):
    """The request was not sent, because it could take the run past its limit."""


class Budget:
    """Each request reserves the most that it can cost, so requests in flight cannot overrun the limit."""

    def __init__(self, limit_usd: float | None = None) -> None:
        self.limit_usd, self.spent_usd = limit_usd, 0.0
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserving(self, most: float) -> Iterator[None]:
        with self._changed:
            while self.limit_usd is not None and self.spent_usd + sum(self._reserved) + most > self.limit_usd:
                if not self._reserved:
                    raise OverBudget
                self._changed.wait()
            self._reserved.append(most)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(most)
                self._changed.notify_all()

    def spend(self, usd: float) -> None:
        with self._changed:
            self.spent_usd += usd


class Asker:
    def __init__(
        self,
        endpoint: Endpoint,
        cache: ReplyCache | None = None,
        budget: Budget | None = None,
        core_hour_usd: float = CORE_HOUR_USD,
    ) -> None:
        self.model, self.prices = connect(endpoint), PriceList(endpoint, core_hour_usd)
        self._cache, self._budget = cache, budget or Budget()
        # The dearest request so far; it stands in where an estimate falls short of what is billed.
        self._dearest: float | None = None
        self._first = threading.Lock()
        if self._budget.limit_usd is not None and self.prices.source is None:
            raise TagwrightError(
                f"The price of {endpoint.llm} is unknown, so a cost limit cannot be kept. "
                "Give its rates with --price INPUT,OUTPUT, in dollars for a million tokens."
            )

    def cached(self, request: Request, repeat: int = 0) -> Reply | None:
        """It keeps its first cost and latency; only a cost that was unknown is worked out again."""
        reply = self._cache.get(ReplyCache.key(self.model.identity, request, repeat)) if self._cache else None
        if reply and reply.cost_usd is None:
            reply.cost_usd = self.prices.of_reply(reply)
        return reply

    def ask(self, request: Request, repeat: int = 0) -> Reply:
        if reply := self.cached(request, repeat):
            return reply
        if self._budget.limit_usd is None:
            reply = self._send(request, 0.0)
        else:
            # Until one reply shows what is really billed, requests go one at a time.
            with self._first:
                reply = None if self._dearest is not None else self._send(request, self.prices.at_most(request) or 0.0)
            reply = reply or self._send(request, max(self.prices.at_most(request) or 0.0, self._dearest or 0.0))
        if self._cache:
            self._cache.put(ReplyCache.key(self.model.identity, request, repeat), reply)
        return reply

    def _send(self, request: Request, most: float) -> Reply:
        with self._budget.reserving(most):
            reply = self.model.ask(request)
            reply.cost_usd = self.prices.of_reply(reply)
            cost = most if reply.cost_usd is None else reply.cost_usd
            self._dearest = max(self._dearest or 0.0, cost)
            self._budget.spend(cost)
        return reply
