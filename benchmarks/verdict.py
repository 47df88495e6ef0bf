"""How often the verdict is wrong, on samples drawn from runs whose whole result stands for the truth.

python -m benchmarks.verdict RUN...
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.evals.measures.decision import Evidence, Rule
from tagwright.evals.results import read_run

_SIZES = (30, 60, 100, 300, 1000)


@dataclass(slots=True)
class Record:
    """Counts of samples."""

    samples: int = 0
    decided: int = 0
    wrong: int = 0
    told_more: int = 0
    enough: int = 0
    """Of those that were told how many more sentences to score, the ones that were then decided."""


def simulate(tallies: Array, is_prompt: Array, rule: Rule, size: int, samples: int, seed: int = 0) -> Record:
    """`tallies` is the whole population: (systems, sentences, 3)."""
    truth = Evidence.from_tallies(tallies, None, is_prompt).scores
    near_best = truth >= truth.max() - rule.margin
    right = near_best & (rule.prices == rule.prices[near_best].min())
    generator = np.random.default_rng(seed)
    record = Record(samples)
    for _ in range(samples):
        drawn = generator.integers(tallies.shape[1], size=size)
        evidence = Evidence.from_tallies(tallies[:, drawn], None, is_prompt)
        choices = rule.choices(evidence)
        if choices.any():
            record.decided += 1
            record.wrong += int(not right[np.where(choices, evidence.scores, -1).argmax()])
        elif more := rule.sentences_to_decide(evidence):
            drawn = np.concatenate([drawn, generator.integers(tallies.shape[1], size=more)])
            record.told_more += 1
            record.enough += int(rule.choices(Evidence.from_tallies(tallies[:, drawn], None, is_prompt)).any())
    return record


def main(runs: list[str]) -> None:
    for run in runs:
        results, samples = read_run(Path(run))
        for dataset in results.datasets:
            rows = [row for row in results.on(dataset) if row.score is not None]
            own = [sample for sample in samples if sample.dataset == dataset.name]
            tallies = np.array([[sample.tally for sample in own if sample.system == row.name] for row in rows])
            prices = np.array([row.usd_per_million_words or np.inf for row in rows])
            is_prompt = np.array([row.kind == "prompt" for row in rows])
            for size in _SIZES:
                record = simulate(tallies, is_prompt, Rule(prices, results.constraints.margin), size, samples=200)
                print(f"{dataset.name}, {size} sentences: {record}")


if __name__ == "__main__":
    main(sys.argv[1:])
