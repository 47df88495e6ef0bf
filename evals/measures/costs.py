"""Tokens, dollars and time for one system."""

import json

import numpy as np

from tagwright.evals.results import SystemResult
from tagwright.evals.systems import Outcome, System
from tagwright.prompts.llm.messages import Reply, total_cost, total_usage
from tagwright.prompts.llm.tokens import estimate_tokens
from tagwright.prompts.tagging.labeller import Exchange
from tagwright.spans import tags_to_spans
from tagwright.task import task_named

_TOKEN_KINDS = ("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens")


def exchanges_of(outcomes: list[Outcome]) -> list[Exchange]:
    return list({id(outcome.exchange): outcome.exchange for outcome in outcomes if outcome.exchange}.values())


def add_costs(row: SystemResult, system: System, core_hour_usd: float) -> None:
    """Totals count every request once. Rates are those of tagging each sentence once, with no cache of replies."""
    if system.kind == "predictions":
        row.input_tokens = row.cached_tokens = row.output_tokens = row.reasoning_tokens = None
        return
    every_try = [each for outcome in system.outcomes for each in (outcome, *outcome.repeats)]
    replies = [reply for exchange in exchanges_of(every_try) for reply in exchange.replies]
    local_usd = system.cpu_seconds / 3600 * core_hour_usd
    row.on_premise = _on_premise(system, replies)
    row.price_source = _price_source(system, replies, core_hour_usd)
    _add_totals(row, system, replies, local_usd)
    if row.words:
        _add_rates(row, system, local_usd)


def _on_premise(system: System, replies: list[Reply]) -> bool | None:
    if system.client is None:
        return True
    endpoint = system.client.endpoint
    if any(reply.charged_usd for reply in replies) and not endpoint.on_premise:
        return False
    return endpoint.keeps_text_on_premise


def _price_source(system: System, replies: list[Reply], core_hour_usd: float) -> str:
    sources = [f"CPU time at ${core_hour_usd:g} a core-hour"] if system.tagger or system.spec.system else []
    if any(reply.charged_usd is not None for reply in replies):
        sources.append("the endpoint's own charges")
    elif system.client:
        sources.append(system.client.prices.source or "the LLM's price is unknown")
    return "; ".join(dict.fromkeys(sources))


def _add_totals(row: SystemResult, system: System, replies: list[Reply], local_usd: float) -> None:
    usage = total_usage(replies)
    for kind in _TOKEN_KINDS:
        setattr(row, kind, getattr(usage, kind) if usage else None)
    failed_costs = system.client.failed_costs if system.client else []
    row.failed_requests = len(failed_costs)
    row.failed_cost_usd = total_cost(failed_costs)
    row.cost_usd = total_cost([local_usd, row.failed_cost_usd, *(reply.cost_usd for reply in replies)])
    row.seconds = system.seconds + sum(reply.seconds for reply in replies)
    if replies:
        median, slow = np.quantile([reply.seconds for reply in replies], [0.5, 0.95])
        row.latency = {"median": float(median), "p95": float(slow)}
    if system.tagger or system.spec.system:
        row.cpu_seconds = system.cpu_seconds


def _add_rates(row: SystemResult, system: System, local_usd: float) -> None:
    # Each answered sentence's share of its request.
    shares = [
        (len(outcome.parsed.tags) / outcome.exchange.words, reply)
        for outcome in system.outcomes
        if outcome.exchange and outcome.is_scored
        for reply in outcome.exchange.replies
    ]
    if all(reply.usage for _, reply in shares):
        tokens = {kind: sum(share * getattr(reply.usage, kind) for share, reply in shares) for kind in _TOKEN_KINDS}
        row.tokens_per_1000_words = {
            kind.removesuffix("_tokens"): 1000 * count / row.words for kind, count in tokens.items()
        }
    if all(reply.cost_usd is not None for _, reply in shares):
        llm_usd = sum(share * (reply.cost_usd or 0) for share, reply in shares)
        row.usd_per_million_words = 1e6 * (local_usd + llm_usd) / row.words
    seconds = system.seconds + sum(share * reply.seconds for share, reply in shares)
    row.words_per_second = row.words / max(seconds, 1e-9)
    if system.kind == "hybrid":
        row.sent_to_llm = sum(outcome.exchange is not None for outcome in system.outcomes) / len(system.outcomes)
    if system.kind == "tagger":
        row.tool_tokens_per_1000_words = 1000 * _tool_tokens(system) / row.words


def _tool_tokens(system: System) -> int:
    """The text as an argument, and the tool's structured result."""
    tokens = 0
    for sentence, outcome in zip(system.dataset.sentences, system.outcomes, strict=True):
        result: object = {"words": sentence.words, "tags": outcome.parsed.tags}
        if task_named(system.dataset.task).marks_spans:
            result = [
                {"text": " ".join(sentence.words[start:end]), "label": label, "start": 100, "end": 110}
                for start, end, label in tags_to_spans(outcome.parsed.tags)
            ]
        tokens += estimate_tokens(" ".join(sentence.words))
        tokens += estimate_tokens(json.dumps(result, separators=(",", ":"), ensure_ascii=False)) if result else 0
    return tokens
