"""report.html: one file that needs no network."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from tagwright.evals.report import figures
from tagwright.evals.report.charts import Point, key_symbol, scatter
from tagwright.evals.results import DatasetResult, Results, Sample, SystemResult, TagScores
from tagwright.io.atomic import write_atomically
from tagwright.task import task_named
from tagwright.text.normalise import encodable

_FILTERS = ("points", "amount", "dollars", "between", "yes_no", "remarks")
# Past these, a chart has room for a system's number alone, and its key gives the name.
_LONGEST_LABEL = 26
_MOST_NAMED_POINTS = 10


class _Kind(NamedTuple):
    title: str
    shape: str
    colour: str

    @property
    def symbol(self) -> Markup:
        return Markup(key_symbol(self.shape, self.colour))


_KINDS = {
    "tagger": _Kind("local tagger", "circle", "#2f81f7"),
    "prompt": _Kind("prompted LLM", "square", "#d2601a"),
    "hybrid": _Kind("tagger that asks an LLM when unsure", "diamond", "#9a6be0"),
    "function": _Kind("your own function", "triangle", "#c2408f"),
    "predictions": _Kind("outside system's tags", "triangle", "#35994f"),
}


@dataclass(frozen=True)
class _Chart:
    svg: Markup
    kinds: list[_Kind]
    numbered: list[tuple[str, str]]
    """Each label that is not the system's whole name, with that name."""
    left_out: list[str]


def render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {name: getattr(figures, name) for name in _FILTERS}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return encodable(environment.get_template(template).render(context))


def write_report(path: Path, results: Results, samples: list[Sample]) -> None:
    page = render(
        "report.html",
        results=results,
        task_named=task_named,
        kinds=_KINDS,
        chart=_chart,
        headings=lambda rows: [(row.name, "") for row in rows],
        by_tag=_by_tag,
        browser=_for_browser(results, samples),
    )
    write_atomically(path, page)


def _by_tag(rows: list[SystemResult]) -> dict[str, list[TagScores | None]]:
    tags = dict.fromkeys(tag for row in rows for tag in row.per_tag)
    return {tag: [row.per_tag.get(tag) for row in rows] for tag in tags}


def _chart(rows: list[SystemResult], field: str, x_title: str) -> _Chart | None:
    """`rows` are in the table's order, so that a number in the chart is a rank."""
    points = []
    kinds = []
    numbered = []
    left_out = []
    for rank, row in enumerate(rows, 1):
        if not getattr(row, field) or row.score is None or row.interval is None:
            left_out.append(row.name)
            continue
        label = row.name
        if len(label) > _LONGEST_LABEL or len(rows) > _MOST_NAMED_POINTS:
            label = f"{rank}. {_shortened(row.name)}" if len(rows) <= _MOST_NAMED_POINTS else str(rank)
            numbered.append((str(rank), row.name))
        kind = _KINDS[row.kind]
        kinds.append(kind)
        points.append(Point(label, getattr(row, field), row.score, *row.interval, kind.colour, kind.shape))
    if not points:
        return None
    x_text: Callable[[float], str] = figures.dollars if field.startswith("usd") else figures.amount
    svg = scatter(points, x_title, task_named(rows[0].task).measure_title, x_text)
    return _Chart(Markup(svg), list(dict.fromkeys(kinds)), numbered, left_out)


def _shortened(name: str) -> str:
    """A prompt's name starts with its model and ends with its settings, and both tell it from others."""
    kept = _LONGEST_LABEL // 2 - 2
    return f"{name[:kept]}…{name[-kept:]}"


def _scored_labels(results: Results, dataset: DatasetResult, samples: list[Sample]) -> list[str]:
    """Format 1 lists only the commonest of those that were not."""
    left_out = {label for row in results.on(dataset) for label in row.left_out}
    return dataset.labels or sorted({tag[2:] for sample in samples for tag in sample.predicted} - left_out)


def _for_browser(results: Results, samples: list[Sample]) -> dict[str, Any]:
    """Sentences with each system's answer. A message or a reply that many share is stored once, in `texts`."""
    texts: dict[str, int] = {}

    def stored(text: str) -> int:
        return texts.setdefault(text, len(texts))

    sentences: dict[tuple[str, int], dict[str, Any]] = {}
    for sample in samples:
        answer = sample.model_dump(
            include={"system", "predicted", "status", "aligned", "error", "misplaced"}, exclude_defaults=True
        )
        answer["right"] = sample.right
        if sample.prompt:
            answer["prompt"] = [(message["role"], stored(message["content"])) for message in sample.prompt]
            answer["reply"] = stored(sample.reply or "")
        key = (sample.dataset, sample.index)
        if key not in sentences:
            sentences[key] = sample.model_dump(include={"dataset", "index", "words", "gold"}) | {"answers": []}
        sentences[key]["answers"].append(answer)
    datasets = [
        {
            "name": dataset.name,
            "marksSpans": task_named(dataset.task).marks_spans,
            "scored": _scored_labels(results, dataset, samples),
        }
        for dataset in results.datasets
    ]
    return {"datasets": datasets, "texts": list(texts), "sentences": list(sentences.values())}
