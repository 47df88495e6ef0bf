"""How often the verdict is wrong, on samples drawn from runs whose whole result stands for the truth.

python -m benchmarks.verdict RUN...
"""

import math
import sys
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.evals.measures.decision import Rule
from tagwright.evals.results import read_run
from tagwright.training.intervals import Documents, Evidence

_SIZES = (30, 60, 100, 300, 1000)


@dataclass(slots=True)
class Record:
    """Counts of samples."""

    samples: int = 0
    covered: int = 0
    """Those in which the first system's interval held its true score."""
    decided: int = 0
    wrong: int = 0
    told_more: int = 0
    enough: int = 0
    """Of those that were told how many more sentences to score, the ones that were then decided."""


def simulate(
    tallies: Array, is_prompt: Array, rule: Rule, size: int, samples: int, documents: Documents = None
) -> Record:
    """`tallies` is the whole population: (systems, sentences, 3). A sample is whole documents, of about `size`."""
    truth = Evidence.from_tallies(tallies).scores
    near_best = truth >= truth.max() - rule.margin
    right = near_best & (rule.prices == rule.prices[near_best].min())
    members: dict[object, list[int]] = {}
    for index, name in enumerate(documents or [None] * tallies.shape[1]):
        members.setdefault(name or index, []).append(index)
    groups = list(members.values())
    generator = np.random.default_rng(0)

    def draw(sentences: int) -> list[list[int]]:
        count = math.ceil(sentences * len(groups) / tallies.shape[1])
        return [groups[number] for number in generator.integers(len(groups), size=count)]

    def evidence_from(drawn: list[list[int]]) -> Evidence:
        names = [str(number) for number, group in enumerate(drawn) for _ in group] if documents else None
        return Evidence.from_tallies(tallies[:, list(chain(*drawn))], names, is_prompt)

    record = Record(samples)
    for _ in range(samples):
        drawn = draw(size)
        evidence = evidence_from(drawn)
        low, high = evidence.bounds()
        record.covered += int(low[0] <= truth[0] <= high[0])
        choices = rule.choices(evidence)
        if choices.any():
            record.decided += 1
            record.wrong += int(not right[np.where(choices, evidence.scores, -1).argmax()])
        elif more := rule.sentences_to_decide(evidence):
            record.told_more += 1
            record.enough += int(rule.choices(evidence_from(drawn + draw(more))).any())
    return record


def main(runs: list[str]) -> None:
    for run in runs:
        results, samples = read_run(Path(run))
        for dataset in results.datasets:
            rows = [row for row in results.on(dataset) if row.score is not None]
            own = [sample for sample in samples if sample.dataset == dataset.name]
            tallies = np.array([[sample.tally for sample in own if sample.system == row.name] for row in rows])
            documents = [sample.document for sample in own if sample.system == rows[0].name]
            rule = Rule(np.array([row.usd_per_million_words or np.inf for row in rows]), results.constraints.margin)
            is_prompt = np.array([row.kind == "prompt" for row in rows])
            for size in _SIZES:
                print(f"{dataset.name}, {size} sentences: {simulate(tallies, is_prompt, rule, size, 200, documents)}")


if __name__ == "__main__":
    main(sys.argv[1:])
