"""The verdict in words: the cheapest system that is provably near the best, under the user's constraints."""

import math
from collections.abc import Callable
from itertools import compress

import numpy as np

from tagwright.evals.measures.decision import MOST_SENTENCES, Rule
from tagwright.evals.report.figures import dollars, points
from tagwright.evals.results import PromptAgainstTagger, Recommendation, SystemResult, settled_approach
from tagwright.evals.suite import Constraints
from tagwright.training.intervals import Evidence

_ANSWERS = {
    "tag": "Tag: a tagger is the cheapest way to come within {margin} of the best score.",
    "prompt": "Prompt: an LLM is the cheapest way to come within {margin} of the best score.",
    "both": "Do both: a tagger that asks an LLM when unsure is the cheapest way to come within {margin} of the best.",
}


def recommend(
    rows: list[SystemResult],
    evidence_of: Callable[[list[SystemResult]], Evidence],
    limits: Constraints,
    unscored: int = 0,
) -> Recommendation:
    """First the approach, then the system. `unscored` sentences of the file are outside the sample."""
    excluded = {row.name: reason for row in rows if (reason := _why_excluded(row, limits))}
    eligible = sorted((row for row in rows if row.name not in excluded), key=lambda row: -_score(row))
    verdict = Recommendation(system=None, text="No system can be recommended: each is ruled out.", excluded=excluded)
    verdict.prompt_against_tagger = _prompt_against_tagger(rows)
    if not eligible:
        return verdict
    evidence = evidence_of(eligible)
    rule = Rule(np.array([_price(row) for row in eligible]), limits.margin, limits.min_score)
    for row in compress(eligible, rule.behind(evidence)):
        verdict.excluded[row.name] = f"it is more than {_in_points(limits.margin)} behind the best"
    choices = list(compress(eligible, rule.choices(evidence)))
    standing = choices[:1] or list(compress(eligible, rule.contenders(evidence)))
    if rule.above_floor(evidence).any():
        verdict.approach = settled_approach(rows, standing, chosen=bool(choices))
    if choices:
        verdict.system = choices[0].name
        verdict.decided = True
        verdict.text = _use(choices[0], eligible, limits.margin)
    else:
        verdict.more_sentences = rule.sentences_to_decide(evidence)
        verdict.text = f"{_still_open(verdict, standing, evidence.sentences)} {_next_step(verdict, unscored)}"
    if verdict.approach != "undecided" and len({row.approach for row in rows}) > 1:
        answer = _ANSWERS[verdict.approach].format(margin=_in_points(limits.margin))
        verdict.text = f"{answer[:-1]}{' among those allowed' if excluded else ''}. {verdict.text}"
    if unfinished := [row.name for row in rows if not row.ranked]:
        verdict.text += f" Not compared, for lack of answers: {', '.join(unfinished)}."
    return verdict


def _why_excluded(row: SystemResult, limits: Constraints) -> str | None:
    price = row.usd_per_million_words
    if row.contaminated:
        return f"it was trained on {row.seen_sentences} of the scored sentences"
    if row.score is None:
        return f"{row.unanswered} sentence(s) have no answer yet"
    if limits.min_score is not None and row.score < limits.min_score:
        return f"it scores under the floor of {100 * limits.min_score:g}"
    if limits.budget is not None and price is None:
        return "its price is unknown"
    if limits.budget is not None and _price(row) > limits.budget:
        return f"it costs over {dollars(limits.budget)} for a million words"
    if limits.on_premise and row.on_premise is None and row.kind != "predictions":
        return "its server may be a proxy to a hosted model; if the model runs on your premises, add --llm-on-premise"
    if limits.on_premise and not row.on_premise:
        return "it is not known to run on the premises"
    if limits.explainable and not row.explainable:
        return "it cannot give feature-level reasons"
    return None


def _use(chosen: SystemResult, eligible: list[SystemResult], margin: float) -> str:
    best = eligible[0]
    opening = f"Use {chosen.name}: it scores {points(chosen.score)} at {_at_price(chosen)}"
    if len(eligible) == 1:
        return f"{opening}, and is the only system in the running."
    if chosen is not best:
        return (
            f"{opening}. It is the cheapest system within {_in_points(margin)} of the best, {best.name}, "
            f"which scores {points(best.score)}."
        )
    if any(_price(row) < _price(chosen) for row in eligible):
        return f"{opening}. Every cheaper system is more than {_in_points(margin)} behind."
    return f"{opening}. No system scores more, and none is known to cost less."


def _still_open(verdict: Recommendation, standing: list[SystemResult], sentences: int) -> str:
    if verdict.prompt_against_tagger and {row.approach for row in standing} == {"tag", "both"}:
        return "Use a tagger, not a prompt alone. Whether it should ask an LLM when unsure is still open."
    if verdict.approach == "undecided":
        size = "one sentence" if sentences == 1 else f"{sentences:,} sentences"
        ruled_out = f" Ruled out so far: {', '.join(verdict.excluded)}." if verdict.excluded else ""
        return f"A sample of {size} is too small to decide.{ruled_out}"
    cheapest = min(standing, key=_price)
    scoring = f"scores {points(cheapest.score)} at {_at_price(cheapest)}"
    if len(standing) == 1:
        return f"So far that means {cheapest.name}, which {scoring}."
    names = f"{', '.join(row.name for row in standing[:-1])} and {standing[-1].name}"
    return f"The choice between {names} is still open. The cheapest, {cheapest.name}, {scoring}."


def _next_step(verdict: Recommendation, unscored: int) -> str:
    goal = "decide" if verdict.approach == "undecided" else "settle the system"
    if verdict.more_sentences is None:
        return f"Even {MOST_SENTENCES:,} more may not {goal}, since a gap is so near the margin. Change --margin."
    text = f"About {verdict.more_sentences:,} more sentences would probably {goal}."
    return f"{text} The data has {unscored:,} more: raise --limit." if unscored else text


def _prompt_against_tagger(rows: list[SystemResult]) -> PromptAgainstTagger | None:
    fair = sorted((row for row in rows if row.ranked and not row.contaminated), key=lambda row: -_score(row))
    prompt = next((row for row in fair if row.kind == "prompt"), None)
    tagger = next((row for row in fair if row.kind in ("tagger", "function")), None)
    if prompt is None or tagger is None:
        return None
    gap = prompt.versus[tagger.name]
    if gap.difference >= 0:
        lead = f"{points(gap.difference)} points ahead (95% interval {points(gap.low)} to {points(gap.high)})"
    else:
        lead = f"{points(-gap.difference)} points behind (95% interval {points(-gap.high)} to {points(-gap.low)})"
    text = (
        f"The best prompt, {prompt.name}, scores {points(prompt.score)} at {_at_price(prompt)}. "
        f"The best tagger, {tagger.name}, scores {points(tagger.score)} at {_at_price(tagger)}. "
        f"On this sample the prompt is {lead}."
    )
    return PromptAgainstTagger(
        prompt=prompt.name,
        tagger=tagger.name,
        prompt_score=_score(prompt),
        tagger_score=_score(tagger),
        gap=gap,
        prompt_usd_per_million_words=prompt.usd_per_million_words,
        tagger_usd_per_million_words=tagger.usd_per_million_words,
        text=text,
    )


def _score(row: SystemResult) -> float:
    return row.score or 0.0


def _price(row: SystemResult) -> float:
    """An unknown price counts as the dearest."""
    return math.inf if row.usd_per_million_words is None else row.usd_per_million_words


def _at_price(row: SystemResult) -> str:
    price = row.usd_per_million_words
    return "an unknown price" if price is None else f"{dollars(price)} for a million words"


def _in_points(margin: float) -> str:
    return "1 point" if margin == 0.01 else f"{100 * margin:g} points"
