import numpy as np
import pytest

from benchmarks.verdict import simulate
from tagwright.evals.measures.decision import Rule
from tagwright.evals.report.recommend import recommend
from tagwright.evals.results import Difference, SystemResult
from tagwright.evals.suite import Constraints
from tagwright.training.intervals import Evidence

POPULATION = 20_000


def population(error_rates, items=12, lost=0.0):
    """Systems share half of their errors. The first loses a share `lost` of whole sentences."""
    generator = np.random.default_rng(1)
    gold = generator.poisson(items, POPULATION)
    hardness = generator.gamma(2, 0.5, POPULATION)
    shared = generator.binomial(gold, np.minimum(1, hardness * min(error_rates) / 2))
    tallies = []
    for rate in error_rates:
        own = generator.binomial(gold - shared, np.minimum(1, hardness * (rate - min(error_rates) / 2)))
        tallies.append(np.stack([gold - shared - own, gold, gold], 1))
    tallies[0][generator.random(POPULATION) < lost, 0] = 0
    return np.array(tallies)


# The cheapest comes first. Most are hard: a gap lies just to one side of the margin.
POPULATIONS = {
    "just too weak": population([0.042, 0.03]),
    "just good enough": population([0.038, 0.03]),
    "rare errors": population([0.014, 0.002]),
    "few entities": population([0.13, 0.115], items=0.5),
    "far apart": population([0.4, 0.25, 0.15], items=0.7),
    "many alike": population([0.043, 0.042, 0.042, 0.043, 0.03]),
    "a prompt that loses sentences": population([0.02, 0.03], lost=0.025),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_a_wrong_system_is_recommended_in_at_most_one_sample_in_twenty(name, monkeypatch):
    monkeypatch.setattr(Rule, "sentences_to_decide", lambda *arguments: None)
    tallies = POPULATIONS[name]
    is_prompt = (np.arange(len(tallies)) == 0) & ("prompt" in name)
    for size in (6, 30, 80, 300, 1000):
        record = simulate(tallies, is_prompt, Rule(np.arange(len(tallies)), 0.01), size, samples=200)
        assert record.wrong <= 0.05 * record.samples, (size, record)


@pytest.mark.parametrize(
    "tallies", [population([0.05, 0.03]), population([0.03, 0.03]), POPULATIONS["far apart"]], ids=range(3)
)
def test_the_number_of_further_sentences_is_mostly_enough(tallies):
    rule = Rule(np.arange(len(tallies)), 0.01)
    record = simulate(tallies, np.zeros(len(tallies), bool), rule, size=40, samples=40)
    assert record.enough > 0.6 * record.told_more > 10


def evidence_from(tallies):
    return lambda rows: Evidence.from_tallies(np.array([tallies[row.name] for row in rows]))


def verdict(cheap_errors, sentences=2000, limits=None, **cheap):
    tallies = dict(zip(["cheap", "best"], population([cheap_errors, 0.03])[:, :sentences], strict=True))
    common = {"dataset": "d", "task": "upos", "kind": "tagger", "statuses": {}, "words": 1}
    scores = {name: each[:, 0].sum() / each[:, 2].sum() for name, each in tallies.items()}
    rows = [
        SystemResult(name="best", accuracy=scores["best"], usd_per_million_words=5, **common),
        SystemResult(**common | {"name": "cheap", "accuracy": scores["cheap"], "usd_per_million_words": 1} | cheap),
    ]
    return recommend(rows, evidence_from(tallies), Constraints(**limits or {}))


@pytest.mark.parametrize(
    ("errors", "limits", "cheap", "chosen"),
    [
        (0.032, {}, {}, "cheap"),
        (0.06, {}, {}, "best"),
        (0.04, {}, {}, None),
        (0.032, {}, {"contaminated": True}, "best"),
        (0.032, {}, {"usd_per_million_words": None}, "best"),
        (0.06, {"explainable": True}, {"explainable": True}, "cheap"),
        (0.06, {"on_premise": True}, {"on_premise": True}, "cheap"),
        (0.06, {"budget": 2}, {}, "cheap"),
        (0.06, {"margin": 0.05}, {}, "cheap"),
        (0.032, {"min_score": 0.99}, {}, None),
    ],
)
def test_the_cheapest_that_is_good_enough_is_chosen(errors, limits, cheap, chosen):
    advice = verdict(errors, limits=limits, **cheap)
    assert (advice.system, advice.decided, advice.text.startswith("Use")) == (chosen, bool(chosen), bool(chosen))


def test_a_sample_that_cannot_decide_names_no_system_but_says_what_is_ruled_out():
    advice = verdict(0.6, sentences=10)
    assert (advice.system, list(advice.excluded), advice.more_sentences) == (None, ["cheap"], 20)
    assert advice.text.startswith("A sample of 10 sentences is too small to decide. Ruled out so far: cheap.")


def test_a_score_that_may_be_under_the_floor_is_not_recommended():
    assert verdict(0.2, sentences=40, limits={"min_score": 0.9}).system == "best"
    close = verdict(0.2, sentences=40, limits={"min_score": 0.955})
    assert (close.system, "best" in close.excluded) == (None, False)


def test_the_best_prompt_is_set_against_the_best_tagger():
    gap = Difference(difference=-0.03, low=-0.04, high=-0.02, sentences=2000)
    contest = verdict(0.06, kind="prompt", versus={"best": gap}).prompt_against_tagger
    assert (contest.prompt, contest.tagger, contest.gap) == ("cheap", "best", gap)
    assert all(part in contest.text for part in ("$1.00", "$5.00", "3.0 points behind (95% interval 2.0 to 4.0)"))


def contest(systems, sentences, limits=None):
    """`systems` gives each one's kind, error rate and price."""
    every_tally = population([rate for _, rate, _ in systems.values()])[:, :sentences]
    tallies = dict(zip(systems, every_tally, strict=True))
    gap = Difference(difference=0, low=0, high=0, sentences=sentences)
    common = {"dataset": "d", "task": "upos", "statuses": {}, "words": 1, "versus": dict.fromkeys(systems, gap)}
    rows = [
        SystemResult(name=name, kind=kind, usd_per_million_words=price, **common)
        for name, (kind, _, price) in systems.items()
    ]
    for row, (right, _, wanted) in zip(rows, every_tally.sum(1), strict=True):
        row.accuracy = right / wanted
    return recommend(rows, evidence_from(tallies), Constraints(**limits or {}))


TIED = {"a": ("tagger", 0.04, 1), "b": ("tagger", 0.03, 2)}


@pytest.mark.parametrize(
    ("systems", "sentences", "approach", "system"),
    [
        (TIED | {"p": ("prompt", 0.4, 100)}, 20, "tag", None),
        (TIED | {"p": ("prompt", 0.03, 100)}, 3000, "tag", None),
        (TIED | {"p": ("prompt", 0.03, 100)}, 40, "undecided", None),
        ({"a": ("tagger", 0.3, 1), "p": ("prompt", 0.04, 90), "q": ("prompt", 0.03, 100)}, 100, "prompt", None),
        ({"a": ("tagger", 0.3, 1), "h": ("hybrid", 0.03, 20), "p": ("prompt", 0.03, 100)}, 3000, "both", "h"),
        (TIED, 100, "undecided", None),
    ],
)
def test_the_approach_is_settled_before_the_system(systems, sentences, approach, system):
    advice = contest(systems, sentences)
    assert (advice.approach, advice.system) == (approach, system)
    assert ("too small to decide" in advice.text) == (approach == "undecided")


def test_a_prompt_is_dismissed_while_a_hybrid_still_ties_with_its_tagger():
    advice = contest(TIED | {"h": ("hybrid", 0.03, 20), "p": ("prompt", 0.4, 100)}, 25)
    assert (advice.approach, advice.text.startswith("Use a tagger, not a prompt alone.")) == ("undecided", True)


def test_no_approach_is_recommended_while_all_may_be_under_the_floor():
    assert contest(TIED | {"p": ("prompt", 0.4, 100)}, 20, {"min_score": 0.95}).approach == "undecided"
