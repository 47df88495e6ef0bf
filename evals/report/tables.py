"""Results as tables for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tagwright.evals.report.figures import amount, between, dollars, points, remarks, yes_no
from tagwright.evals.results import DatasetResult, Results, SystemResult
from tagwright.io.terminal import table
from tagwright.task import task_named
from tagwright.text.normalise import printable

_COLUMNS = ["in tag\nset", "aligned", "tokens\nin", "tokens\nout", "$ per 1M\nwords", "time\ns", "trained\non corpus"]


def result_tables(results: Results) -> Iterator[RenderableType]:
    for dataset in results.datasets:
        rows = results.on(dataset)
        verdict = dataset.recommendation
        yield _leaderboard(dataset, rows)
        for said in dataset.notes + remarks(rows):
            yield Text(printable(said), "dim")
        yield Text(printable(f"\n{verdict.text}"), "bold")
        if verdict.prompt_against_tagger:
            yield Text(printable(verdict.prompt_against_tagger.text))
        for reason in dict.fromkeys(verdict.excluded.values()):
            names = [name for name, its_reason in verdict.excluded.items() if its_reason == reason]
            yield Text(printable(f"Not {' or '.join(names)}: {reason}."))
        if dataset.disagreements:
            yield Text(
                f"{dataset.disagreements} has the sentences on which systems differ, for `tagwright train`.", "dim"
            )
        yield Text()


def _leaderboard(dataset: DatasetResult, rows: list[SystemResult]) -> Table:
    score_columns = ["agrees\nwith 1st"]
    if dataset.labelled:
        score_columns = ["F1" if task_named(dataset.task).marks_spans else "acc.", "95%"]
    lines = []
    for row in rows:
        name = f"default ({row.model})" if row.name == "default" != row.model else row.name
        scores = [points(row.score), between(row)] if dataset.labelled else [points(row.agreement.get(rows[0].name))]
        shares = [points(row.in_tagset), points(row.aligned)] if row.words else [points(None)] * 2
        costs = [amount(row.input_tokens), amount(row.output_tokens), dollars(row.usd_per_million_words)]
        lines.append([name, *scores, *shares, *costs, amount(row.seconds), yes_no(row.trained_on_corpus)])
    title = f"{dataset.name}: {dataset.task}, {dataset.sentences:,} sentences, {dataset.words:,} words"
    return table(title, ["system", *score_columns, *_COLUMNS], lines)
