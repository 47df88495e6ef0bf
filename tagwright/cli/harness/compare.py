"""tagwright compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tagwright.cli import common
from tagwright.errors import TagwrightError


def compare(
    before: Annotated[Path, Argument(help="The folder of the earlier run.")],
    after: Annotated[Path, Argument(help="The folder of the later run.")],
    tolerance: Annotated[float, Option(min=0, max=1, help="A loss up to this share is no regression.")] = 0.0,
    fail_under: Annotated[float | None, Option(min=0, max=1, help="Also fail if a later score is under this.")] = None,
) -> None:
    """Compare two eval runs, and exit with 1 on a regression that noise does not explain."""
    from tagwright.evals.compare import compare_runs
    from tagwright.evals.report.figures import dollars, points
    from tagwright.io.terminal import table

    changes, failures = compare_runs(before, after, tolerance, fail_under)
    rows = (
        [
            change.after.dataset,
            change.after.name,
            *(points(row.score) for row in (change.before, change.after)),
            f"{points(change.gap.low)} to {points(change.gap.high)}" if change.gap else "–",
            *(dollars(row.usd_per_million_words) for row in (change.before, change.after)),
        ]
        for change in changes
    )
    columns = ["data", "system", "before", "after", "paired 95%", "$ per 1M before", "after"]
    common.console().print(table("Change", columns, rows, left=2))
    if failures:
        raise TagwrightError("\n".join(failures))
    print("No regression.")
