"""Tokens, dollars and time for one system."""

import json

import numpy as np

from tagwright.evals.results import SystemResult
from tagwright.evals.systems import Exchange, Outcome, System
from tagwright.prompts.llm.messages import total_cost, total_usage
from tagwright.prompts.llm.prices import estimate_tokens
from tagwright.spans import tags_to_spans
from tagwright.task import task_named

_TOKEN_KINDS = ("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens")


def _exchanges(outcomes: list[Outcome]) -> list[Exchange]:
    return list({id(outcome.exchange): outcome.exchange for outcome in outcomes if outcome.exchange}.values())


def add_costs(row: SystemResult, system: System, core_hour_usd: float) -> None:
    """Totals count every request once. Rates are those of tagging each sentence once, with no cache of replies."""
    row.on_premise = system.asker.model.on_premise if system.asker else True if system.tagger else None
    if system.kind == "predictions":
        row.input_tokens = row.cached_tokens = row.output_tokens = row.reasoning_tokens = None
        return
    local_usd = system.cpu_seconds / 3600 * core_hour_usd
    sources = [f"CPU time at ${core_hour_usd:g} a core-hour"] if system.tagger else []
    sources += [system.asker.prices.source or "the LLM's price is unknown"] if system.asker else []
    row.price_source = "; ".join(dict.fromkeys(sources))
    everything = [each for outcome in system.outcomes for each in (outcome, *outcome.repeats)]
    replies = [reply for exchange in _exchanges(everything) for reply in exchange.replies]
    usage = total_usage(replies)
    for kind in _TOKEN_KINDS:
        setattr(row, kind, getattr(usage, kind) if usage else None)
    row.cost_usd = total_cost([local_usd, *(reply.cost_usd for reply in replies)])
    row.seconds = system.seconds + sum(reply.seconds for reply in replies)
    if replies:
        median, slow = np.quantile([reply.seconds for reply in replies], [0.5, 0.95])
        row.latency = {"median": float(median), "p95": float(slow)}
    if system.tagger:
        row.cpu_seconds = system.cpu_seconds
    if not row.words:
        row.cost_usd = None
        return

    # Each sentence's share of its request.
    shares = [
        (len(outcome.parsed.tags) / outcome.exchange.words, reply)
        for outcome in system.outcomes
        if outcome.exchange
        for reply in outcome.exchange.replies
    ]
    if usage:
        row.tokens_per_1000_words = {
            kind.removesuffix("_tokens"): 1000
            / row.words
            * sum(share * getattr(reply.usage, kind) for share, reply in shares)
            for kind in _TOKEN_KINDS
        }
    if row.cost_usd is not None:
        row.usd_per_million_words = (
            1e6 / row.words * (local_usd + sum(share * (reply.cost_usd or 0) for share, reply in shares))
        )
    row.words_per_second = row.words / max(system.seconds + sum(share * reply.seconds for share, reply in shares), 1e-9)
    if system.kind == "hybrid":
        row.sent_to_llm = sum(outcome.exchange is not None for outcome in system.outcomes) / len(system.outcomes)
    if system.kind == "tagger":
        row.tool_tokens_per_1000_words = 1000 / row.words * _tool_tokens(system)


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
