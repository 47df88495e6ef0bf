"""Which system to use: the cheapest that is provably near the best, under the user's constraints."""

import math

from tagwright.evals.report.figures import dollars
from tagwright.evals.results import Difference, Recommendation, SystemResult
from tagwright.evals.suite import Constraints

# With fewer, the bootstrap's intervals are too narrow to trust.
_FEWEST_SENTENCES = 30
_MOST_WORTH_LABELLING = 100_000


def _why_excluded(row: SystemResult, limits: Constraints) -> str | None:
    cost = row.usd_per_million_words
    if row.contaminated:
        return f"it was trained on {row.seen_sentences} of the scored sentences"
    if row.unanswered or row.score is None:
        return f"{row.unanswered} sentences have no answer yet"
    if limits.min_score is not None and row.score < limits.min_score:
        return f"it scores under the floor of {100 * limits.min_score:g}"
    if limits.budget is not None and (cost is None or cost > limits.budget):
        return "its price is unknown" if cost is None else f"it costs over {dollars(limits.budget)} for a million words"
    if limits.on_premise and not row.on_premise:
        return "it is not known to run on the premises"
    if limits.explainable and not row.explainable:
        return "it cannot give feature-level reasons"
    return None


def _sentences_to_decide(gap: Difference, margin: float) -> int:
    """An interval narrows with the root of the sample, until it no longer reaches across the margin."""
    distance = gap.difference + margin
    reach = gap.difference - gap.low if distance > 0 else gap.high - gap.difference
    needed = min(gap.sentences * (reach / max(abs(distance), 1e-6)) ** 2, 2 * _MOST_WORTH_LABELLING)
    return max(10, math.ceil((needed - gap.sentences) / 10) * 10)


def recommend(rows: list[SystemResult], sentences: int, limits: Constraints) -> Recommendation:
    excluded = {row.name: reason for row in rows if (reason := _why_excluded(row, limits))}
    eligible = [row for row in rows if row.name not in excluded]
    if not eligible:
        return Recommendation(system=None, text="No system can be recommended: each is ruled out.", excluded=excluded)
    eligible.sort(
        key=lambda row: (
            math.inf if row.usd_per_million_words is None else row.usd_per_million_words,
            -(row.score or 0),
        )
    )
    best = max(eligible, key=lambda row: row.score or 0)
    chosen = next(row for row in eligible if row is best or row.versus[best.name].low >= -limits.margin)
    rivals = [row for row in eligible[: eligible.index(chosen)] if row.versus[best.name].high >= -limits.margin]
    margin = f"{100 * limits.margin:g} point{'s' * (limits.margin != 0.01)}"

    price = chosen.usd_per_million_words
    text = f"Use {chosen.name}: it scores {100 * (chosen.score or 0):.1f} at "
    text += "an unknown price" if price is None else f"{dollars(price)} for a million words"
    if chosen is not best:
        gap = chosen.versus[best.name]
        text += (
            f", and is the cheapest system within {margin} of the best, {best.name} "
            f"(paired difference {100 * gap.low:+z.1f} to {100 * gap.high:+z.1f})."
        )
    elif len(eligible) == 1:
        text += ", and is the only system in the running."
    else:
        text += f", and no cheaper system is shown to be within {margin} of it."

    more = None
    if rivals:
        rival = max(rivals, key=lambda row: row.score or 0)
        more = max(_sentences_to_decide(rival.versus[best.name], limits.margin), _FEWEST_SENTENCES - sentences)
        amount = f"About {more:,}" if more <= _MOST_WORTH_LABELLING else f"Only over {_MOST_WORTH_LABELLING:,}"
        text += (
            f" The sample is too small to tell whether the cheaper {rival.name} would do. "
            f"{amount} more sentences would decide."
        )
    elif sentences < _FEWEST_SENTENCES:
        more = _FEWEST_SENTENCES - sentences
        text += f" A sample of {sentences} sentences is too small to tell for sure: score at least {more} more."
    return Recommendation(system=chosen.name, text=text, decided=more is None, more_sentences=more, excluded=excluded)
