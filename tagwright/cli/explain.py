"""tagwright explain"""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from tagwright.cli import common
from tagwright.errors import TagwrightError


def explain(
    text: Annotated[str, Option(help="A text that holds the word.")],
    word: Annotated[str | None, Option(help="The word to explain.")] = None,
    occurrence: Annotated[int, Option(help="Which use of the word, from 1.")] = 1,
    task: common.Task = None,
    model: common.Model = "crf",
    lang: common.Lang = "en",
    every_reason: Annotated[bool, Option("--all", help="List the small reasons one by one too.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the tool's structured result.")] = False,
    svg: Annotated[Path | None, Option(help="Draw the sentence's trellis here. --word is then optional.")] = None,
) -> None:
    """Say why a word got its tag, and why not the runner-up."""
    from tagwright import load
    from tagwright.io.atomic import write_atomically
    from tagwright.tagging.trellis import sentence_trellis
    from tagwright.tools.explanation import REASONS_SHOWN, explanation_of

    if word is None and (svg is None or as_json):
        raise TagwrightError("Name the word to explain with --word, or only draw the sentence with --svg FILE.")
    tagger = load(model, task, lang)
    offset = None
    if word is not None:
        result = explanation_of(tagger, text, word, occurrence, None if every_reason else REASONS_SHOWN)
        print(json.dumps(result.structured(), ensure_ascii=False) if as_json else result.text())
        offset = result.start
    if svg:
        write_atomically(svg, sentence_trellis(tagger, text, offset))
        print(f"Wrote {svg}", file=sys.stderr)
