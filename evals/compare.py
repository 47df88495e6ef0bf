"""Two runs side by side, for a CI job that must fail on a real regression and not on noise."""

from dataclasses import dataclass
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.evals.measures.scoring import difference_between
from tagwright.evals.report.figures import points
from tagwright.evals.results import Difference, Results, Sample, SystemResult, read_run


@dataclass(slots=True)
class Change:
    before: SystemResult
    after: SystemResult
    gap: Difference | None


def compare_runs(
    before: Path, after: Path, tolerance: float, min_score: float | None
) -> tuple[list[Change], list[str]]:
    """Each system's change, and the reasons to fail. A regression's whole interval lies under `-tolerance`."""
    (old, old_samples), (new, new_samples) = read_run(before), read_run(after)
    changes, failures = [], under_floor(new, min_score)
    for dataset in old.datasets:
        twin = next(
            (each for each in new.datasets if each.fingerprint == dataset.fingerprint and each.task == dataset.task),
            None,
        )
        if twin is None or not dataset.labelled:
            raise TagwrightError(
                f"{after} did not score the labelled sentences of {dataset.name} that {before} did. "
                "Run both with the same data, --limit and --seed."
            )
        rows = {row.name: row for row in new.on(twin)}
        for row in old.on(dataset):
            # Two runs of one system each are compared whatever their names.
            later = next(iter(rows.values())) if len(rows) == len(old.on(dataset)) == 1 else rows.get(row.name)
            if later is None:
                failures.append(f"{row.name} is missing from {after}; give a system the same name in both runs.")
                continue
            gap = difference_between(_samples(new_samples, later), _samples(old_samples, row))
            changes.append(Change(row, later, gap))
            if gap is None or (later.unanswered and min_score is None):
                failures.append(f"{later.name} has unanswered sentences on {twin.name}; run its eval again.")
            elif gap.high < -tolerance:
                failures.append(
                    f"{later.name} regressed on {twin.name} by {points(-gap.high)} to {points(-gap.low)} points."
                )
    return changes, failures


def under_floor(results: Results, min_score: float | None) -> list[str]:
    if min_score is None:
        return []
    return [
        f"{row.name} scores {points(row.score)} on {row.dataset}, under the floor of {points(min_score)}."
        if row.score is not None and row.score < min_score
        else f"{row.name} has no complete score on {row.dataset} to hold against the floor."
        for row in results.systems
        if row.score is None or row.score < min_score or row.unanswered
    ]


def _samples(samples: list[Sample], row: SystemResult) -> list[Sample]:
    return [sample for sample in samples if (sample.dataset, sample.system) == (row.dataset, row.name)]
