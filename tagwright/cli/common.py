"""Options and output that several commands share."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tagwright.errors import TagwrightError, validation_summary
from tagwright.progress import Progress, ProgressMaker, no_progress

if TYPE_CHECKING:
    from rich.console import Console

    from tagwright.prompts.llm.endpoint import Endpoint

Task = Annotated[str | None, Option(help="upos (the default), xpos or ner.")]
Model = Annotated[str, Option(help="default, a bundled family, hf:ID or a model folder.")]
Lang = Annotated[str, Option(help="The language, such as en or hi, or auto. `tagwright models` lists them.")]
Column = Annotated[str | None, Option(help="The CSV column or JSONL field that holds the text.")]
Roots = Annotated[list[Path] | None, Option("--root", help="A folder whose files the tools may read. Repeatable.")]
Offered = Annotated[list[str] | None, Option("--model", help="Also offer this folder or hf:ID. Repeatable.")]
BaseUrl = Annotated[str | None, Option(help="An OpenAI-compatible endpoint, such as http://127.0.0.1:8080/v1.")]
KeyVariable = Annotated[str | None, Option(help="The environment variable that holds the endpoint's key.")]
Api = Annotated[str | None, Option(help="chat or responses. By default responses at OpenAI and chat elsewhere.")]
Effort = Annotated[str | None, Option(help="For a reasoning model, such as none, low or high.")]
Price = Annotated[str | None, Option(help="Your own rates: INPUT,OUTPUT[,CACHED] in dollars for a million tokens.")]
Timeout = Annotated[float | None, Option(help="Seconds to wait for a reply (default 300).")]
MaxCost = Annotated[
    float | None, Option(min=0, help="Send no request that could take new spending past these dollars.")
]

_PIPED_WIDTH = 160


def console(stderr: bool = False) -> "Console":
    """Text is printed as it is, never read as markup."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


@contextmanager
def progress_bars(shown: bool = True) -> Iterator[ProgressMaker]:
    """Gives a maker of bars; each bar takes the steps done and the steps in all. A log gets a line for each fifth."""
    if not shown:
        yield lambda title: no_progress
        return
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bars

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    live = sys.stderr.isatty()
    with Bars(*columns, console=console(stderr=True), disable=not live, redirect_stdout=False) as bars:

        def new_bar(title: str) -> Progress:
            task, logged = bars.add_task(title, total=None), -1

            def update(done: float, total: float | None) -> None:
                nonlocal logged
                bars.update(task, completed=done, total=total)
                if not live and total is not None and (fifth := int(5 * done // max(total, 1))) > logged:
                    logged = fifth
                    print(f"{title}: {done:,}/{total:,}", file=sys.stderr, flush=True)

            return update

        yield new_bar


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def endpoint(price: str | None = None, **options: Any) -> "Endpoint":
    from pydantic import ValidationError

    from tagwright.prompts.llm.endpoint import Endpoint, parse_rates

    try:
        return Endpoint.model_validate(given(**options, rates=parse_rates(price)))
    except ValidationError as error:
        raise TagwrightError(f"The flags: {validation_summary(error)}. See --help.") from None


def command_line() -> str:
    """For a model's card, which travels: paths are cut to their last two parts."""
    shortened = (str(Path(*Path(part).parts[-2:])) if Path(part).is_absolute() else part for part in sys.argv[1:])
    return shlex.join(["tagwright", *shortened])
