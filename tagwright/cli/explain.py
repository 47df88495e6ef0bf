"""tagwright explain"""

import json
from typing import Annotated

from typer import Option

from tagwright.cli import common


def explain(
    text: Annotated[str, Option(help="A text that holds the word.")],
    word: Annotated[str, Option(help="The word to explain.")],
    occurrence: Annotated[int, Option(help="Which use of the word, from 1.")] = 1,
    task: common.Task = None,
    model: common.Model = "crf",
    lang: common.Lang = "en",
    every_reason: Annotated[bool, Option("--all", help="List the small reasons one by one too.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the tool's structured result.")] = False,
) -> None:
    """Say why a word got its tag, and why not the runner-up."""
    from tagwright import load
    from tagwright.tools.explanation import REASONS_SHOWN, explanation_of

    result = explanation_of(load(model, task, lang), text, word, occurrence, None if every_reason else REASONS_SHOWN)
    print(json.dumps(result.structured(), ensure_ascii=False) if as_json else result.text())
