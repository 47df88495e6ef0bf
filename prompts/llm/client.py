"""Asking a chat model through the cache, within a budget, with retries that are paid for like any request."""

import threading
import time
from itertools import count

from tagwright.errors import TagwrightError
from tagwright.prompts.llm.budget import Budget, OverBudget
from tagwright.prompts.llm.cache import ReplyCache
from tagwright.prompts.llm.connect import connect
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.messages import RateLimited, Reply, Request, RequestFailed, ServerFault
from tagwright.prompts.llm.prices import CORE_HOUR_USD, PriceList
from tagwright.prompts.llm.tokens import prompt_was_cut

REASONING_TOKENS = 16_000
# How long every request may be turned away with 429, beyond a few of the waits that the endpoint itself asks for.
PATIENCE_SECONDS = 30.0
_WAITS_GRANTED = 3
_LONGEST_WAIT_SECONDS = 120.0
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 4.0
_TRIES_AFTER_FAULTS = 3


class CachedClient:
    """Safe to share between threads."""

    def __init__(
        self,
        endpoint: Endpoint,
        cache: ReplyCache | None = None,
        budget: Budget | None = None,
        core_hour_usd: float = CORE_HOUR_USD,
    ) -> None:
        self.endpoint = endpoint
        self.model = connect(endpoint)
        self.prices = PriceList(endpoint, core_hour_usd)
        self.budget = budget or Budget()
        self.failed_costs: list[float | None] = []
        """Of each failed request that may have been billed: its cost, or else the most that it can be."""
        self._cache = cache
        # The dearest request so far stands in where an estimate falls short of what is billed.
        self._dearest_usd: float | None = None
        self._first_request = threading.Lock()
        self._limited_since: float | None = None
        self._seen_reasoning = False
        if self.budget.limit_usd is not None and self.prices.source is None:
            raise TagwrightError(
                f"The price of {endpoint.llm} is unknown, so a cost limit cannot be kept. "
                "Give its rates with --price INPUT,OUTPUT, in dollars for a million tokens."
            )

    def cached(self, request: Request, repeat: int = 0) -> Reply | None:
        """It keeps its first cost and latency; only a cost that was unknown is worked out again."""
        if self._cache is None:
            return None
        reply = self._cache.get(ReplyCache.key(self.model.identity, request, repeat))
        if reply is None or prompt_was_cut(request, reply):
            return None
        if reply.cost_usd is None:
            reply.cost_usd = self.prices.of_reply(reply)
        return reply

    def ask(self, request: Request, repeat: int = 0) -> Reply:
        if reply := self.cached(request, repeat):
            return reply
        reply = self._send_until_answered(request)
        reply.prompt_cut = prompt_was_cut(request, reply)
        # The same request may be read whole once the server has a larger context.
        if self._cache and not reply.prompt_cut:
            self._cache.put(ReplyCache.key(self.model.identity, request, repeat), reply)
        return reply

    def ask_with_room(self, request: Request, repeat: int = 0) -> list[Reply]:
        """For a request whose limit is the size of the answer alone. Gives each reply paid for; the last counts."""
        roomy = with_room(request)
        if self.model.may_reason:
            return [self.ask(roomy, repeat)]
        first = self.cached(request, repeat)
        if first is None and (self._seen_reasoning or self.cached(roomy, repeat)):
            return [self.ask(roomy, repeat)]
        first = first or self.ask(request, repeat)
        if not _needs_room(request, first):
            return [first]
        self._seen_reasoning |= first.lost_to_reasoning
        try:
            return [first, self.ask(roomy, repeat)]
        except (RequestFailed, OverBudget):
            self.failed_costs.append(first.cost_usd)
            raise

    def is_cached_with_room(self, request: Request, repeat: int = 0) -> bool:
        """Whether `ask_with_room` would send nothing."""
        first = None if self.model.may_reason else self.cached(request, repeat)
        if first and not _needs_room(request, first):
            return True
        return self.cached(with_room(request), repeat) is not None

    def _send_until_answered(self, request: Request) -> Reply:
        faults = 0
        for tries in count():
            pause = min(_FIRST_PAUSE_SECONDS * 2**tries, _LONGEST_PAUSE_SECONDS)
            try:
                reply = self._send_within_budget(request)
                break
            except RateLimited as error:
                if not self._has_patience(error):
                    raise
                time.sleep(max(pause, error.wait_seconds))
            except ServerFault as error:
                faults += 1
                if faults == _TRIES_AFTER_FAULTS:
                    raise
                time.sleep(min(error.wait_seconds or pause, _LONGEST_WAIT_SECONDS))
        self._limited_since = None
        return reply

    def _has_patience(self, error: RateLimited) -> bool:
        """All threads share the clock, so that an endpoint which never relents holds the run up only once."""
        now = time.monotonic()
        since = self._limited_since = self._limited_since or now
        patience = PATIENCE_SECONDS + _WAITS_GRANTED * error.wait_seconds
        return now - since < patience and error.wait_seconds <= _LONGEST_WAIT_SECONDS

    def _send_within_budget(self, request: Request) -> Reply:
        if self.budget.limit_usd is not None:
            # Until one reply shows what is really billed, requests go one at a time.
            with self._first_request:
                if self._dearest_usd is None:
                    return self._send(request)
        return self._send(request)

    def _send(self, request: Request) -> Reply:
        estimate_usd = self.prices.at_most(request)
        most_usd = max(estimate_usd or 0.0, self._dearest_usd or 0.0)
        with self.budget.reserving(most_usd):
            try:
                reply = self.model.ask(request)
            except RequestFailed as error:
                if error.may_be_billed:
                    cost_usd = self.prices.of_reply(error.reply) if error.reply else None
                    self._spend(cost_usd, most_usd)
                    worst_usd = None if estimate_usd is None else most_usd
                    self.failed_costs.append(worst_usd if cost_usd is None else cost_usd)
                raise
            reply.cost_usd = self.prices.of_reply(reply)
            self._spend(reply.cost_usd, most_usd)
            self._dearest_usd = self._dearest_usd or 0.0
        return reply

    def _spend(self, cost_usd: float | None, most_usd: float) -> None:
        if cost_usd is None:
            self.budget.spend(most_usd, confirmed=False)
        else:
            self.budget.spend(cost_usd)
            self._dearest_usd = max(self._dearest_usd or 0.0, cost_usd)


def with_room(request: Request) -> Request:
    return request.model_copy(update={"max_output_tokens": request.max_output_tokens + REASONING_TOKENS})


def _needs_room(request: Request, reply: Reply) -> bool:
    # A token is at least a byte, so the limit of a shorter reply went on something that is not shown.
    fragment = len(reply.text.encode()) < request.max_output_tokens
    return reply.cut_off and not reply.refused and (fragment or reply.shows_reasoning)
