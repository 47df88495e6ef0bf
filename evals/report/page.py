"""report.html: one file that needs no network."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from tagwright.evals.report import figures
from tagwright.evals.report.charts import Point, scatter
from tagwright.evals.results import Results, Sample, SystemResult
from tagwright.io.atomic import write_atomically
from tagwright.task import task_named

_COLOURS = {"tagger": "#1f6feb", "prompt": "#b4400b", "hybrid": "#7a3fc2", "predictions": "#2d7d46"}


def render(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        name: getattr(figures, name) for name in ("points", "amount", "dollars", "between", "yes_no", "remarks")
    }
    return environment.get_template(template).render(context)


def write_report(path: Path, results: Results, samples: list[Sample]) -> None:
    write_atomically(path, render("report.html", results=results, chart=_chart, browser=_for_browser(samples)))


def _chart(rows: list[SystemResult], field: str, title: str) -> Markup | None:
    x_text: Callable[[float], str] = figures.dollars if field.startswith("usd") else figures.amount
    points = [
        Point(
            str(rank) if len(row.name) > 14 else row.name,
            getattr(row, field),
            row.score,
            *row.interval,
            _COLOURS[row.kind],
        )
        for rank, row in enumerate(rows, 1)
        if getattr(row, field) and row.score is not None and row.interval
    ]
    return Markup(scatter(points, title, task_named(rows[0].task).measure_title, x_text)) if points else None


def _for_browser(samples: list[Sample]) -> dict[str, Any]:
    """Sentences with each system's answer. A message that many prompts share is stored once."""
    messages: dict[tuple[str, str], int] = {}
    sentences: dict[tuple[str, int], dict[str, Any]] = {}
    for sample in samples:
        blank = {
            "dataset": sample.dataset,
            "index": sample.index,
            "words": sample.words,
            "gold": sample.gold,
            "answers": [],
        }
        sentences.setdefault((sample.dataset, sample.index), blank)["answers"].append(
            {
                **sample.model_dump(
                    include={"system", "predicted", "status", "aligned", "error", "reply"}, exclude_none=True
                ),
                "wrong": bool(sample.tally and len(set(sample.tally)) > 1),
                "prompt": [
                    messages.setdefault((each["role"], each["content"]), len(messages)) for each in sample.prompt or ()
                ],
            }
        )
    return {"messages": list(messages), "sentences": list(sentences.values())}
