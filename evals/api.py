"""`tagwright.evaluate`, which the command `tagwright eval` calls."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.evals.compare import incomplete, under_floor
from tagwright.evals.options import suite_from
from tagwright.evals.results import Results
from tagwright.evals.runner import Evaluation, Plan
from tagwright.progress import ProgressMaker, no_progress

_LOG = logging.getLogger(__name__)


class RunFailed(TagwrightError):
    """A system is incomplete or under the floor. The run's files are written all the same."""

    def __init__(self, failures: list[str], results: Results) -> None:
        super().__init__("\n".join(failures))
        self.results = results


def evaluate(
    suite: str | Path | dict[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    cache: str | Path | None = None,
    fail_under: float | None = None,
    dry_run: bool = False,
    preview: bool = False,
    progress: ProgressMaker = lambda title: no_progress,
    report: Callable[[str], None] = _LOG.info,
    command: str | None = None,
    **options: Any,
) -> Results | list[Plan]:
    """Scores taggers and prompts on the same sentences, and gives what results.json holds.

        evaluate(data="tickets.jsonl", task="ner", model=["crf", "default"], system=find_names, out="runs/first")

    The keywords are the options of `tagwright eval`. One that repeats takes a value or a list, and `system` and
    `parser` also take functions. With no `out`, no file is written. `dry_run` and `preview` send nothing, and give each
    prompt's plan. `report` is told what was spent, and `command` is shown in the report.
    """
    folder = Path(out) if out else None
    replies = Path(cache) if cache else folder and folder / "replies"
    evaluation = Evaluation(suite_from(suite, options), replies, progress)
    if dry_run or preview:
        return evaluation.plans()
    try:
        results = evaluation.run(folder, command)
    finally:
        # Money is spent even by a run that stops.
        if spending := evaluation.budget.summary():
            report(spending)
    if failures := incomplete(results) + under_floor(results, fail_under):
        raise RunFailed(failures, results)
    return results
