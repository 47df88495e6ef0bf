"""Results as tables for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from tagwright.evals.report.figures import amount, between, dollars, points, remarks, yes_no
from tagwright.evals.results import Results
from tagwright.io.terminal import table
from tagwright.task import task_named
from tagwright.text.normalise import printable


def result_tables(results: Results) -> Iterator[RenderableType]:
    for dataset in results.datasets:
        rows = results.on(dataset)
        measure = (
            ["F1" if task_named(dataset.task).marks_spans else "acc.", "95%"]
            if dataset.labelled
            else ["agrees\nwith 1st"]
        )
        yield table(
            f"{dataset.name}: {dataset.task}, {dataset.sentences:,} sentences, {dataset.words:,} words",
            [
                "system",
                *measure,
                "in tag\nset",
                "aligned",
                "tokens\nin",
                "tokens\nout",
                "$ per 1M\nwords",
                "time\ns",
                "trained\non corpus",
            ],
            (
                [
                    row.name,
                    *(
                        [points(row.score), between(row)]
                        if dataset.labelled
                        else [points(row.agreement.get(rows[0].name))]
                    ),
                    *map(points, (row.in_tagset, row.aligned)),
                    *map(amount, (row.input_tokens, row.output_tokens)),
                    dollars(row.usd_per_million_words),
                    amount(row.seconds),
                    yes_no(row.trained_on_corpus),
                ]
                for row in rows
            ),
        )
        for said in remarks(rows):
            yield Text(printable(said), "dim")
        yield Text(f"\n{dataset.recommendation.text}\n", "bold")
        for name, reason in dataset.recommendation.excluded.items():
            yield Text(f"Not {name}: {reason}.")
