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
    old, old_samples = read_run(before)
    new, new_samples = read_run(after)
    changes = []
    failures = incomplete(new) + under_floor(new, min_score)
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
            if not row.ranked:
                failures.append(f"{row.name} has unanswered sentences in {before}, so it is no baseline. Run it again.")
            gap = None
            if row.ranked and later.ranked:
                gap = difference_between([later, row], [_samples(new_samples, later), _samples(old_samples, row)])
            changes.append(Change(row, later, gap))
            if gap and gap.high < -tolerance:
                failures.append(
                    f"{later.name} regressed on {twin.name} by {points(-gap.high)} to {points(-gap.low)} points."
                )
    return changes, failures


def incomplete(results: Results) -> list[str]:
    """A message for each system that has unanswered sentences."""
    messages = []
    for row in results.systems:
        if row.code_failures == sum(row.statuses.values()):
            messages.append(f"{row.name} failed on every text of {row.dataset} ({row.code_error}). Mend its code.")
        if failed := row.statuses.get("failed", 0) - row.code_failures:
            reason = f" ({row.error})" if row.error else ""
            messages.append(
                f"{row.name} is not ranked on {row.dataset}: the requests for {failed:,} sentence(s) failed{reason}. "
                "Run again to retry them."
            )
        if unsent := row.statuses.get("over_budget"):
            messages.append(
                f"{row.name} is not ranked on {row.dataset}: the cost limit left {unsent:,} sentence(s) unanswered. "
                "Run again, or raise --max-cost."
            )
    return messages


def under_floor(results: Results, min_score: float | None) -> list[str]:
    if min_score is None:
        return []
    messages = []
    for row in results.systems:
        if row.score is None or not row.ranked:
            messages.append(f"{row.name} has no complete score on {row.dataset} to hold against the floor.")
        elif row.score < min_score:
            messages.append(
                f"{row.name} scores {points(row.score)} on {row.dataset}, under the floor of {points(min_score)}."
            )
    return messages


def _samples(samples: list[Sample], row: SystemResult) -> list[Sample]:
    return [sample for sample in samples if (sample.dataset, sample.system) == (row.dataset, row.name)]
