"""The `tagwright` command. A command imports what it needs when it runs, so that each starts quickly."""

import atexit
import gc
import os
import sys

import typer

from tagwright import __version__
from tagwright.cli import (
    agent,
    compare,
    data,
    demo,
    evaluate,
    evaluate_agent,
    explain,
    models,
    serve,
    tag,
    train,
    viterbi,
)
from tagwright.errors import TagwrightError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (serve.serve, tag.tag, explain.explain, viterbi.viterbi, train.train):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.command("eval-agent")(evaluate_agent.evaluate_agent)
app.command()(compare.compare)
app.command()(agent.agent)
app.add_typer(models.app, name="models")
app.add_typer(data.app, name="data")
app.add_typer(demo.app, name="demo")


@app.callback(invoke_without_command=True)
def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Local, explainable part-of-speech and named-entity tagging for LLM agents."""
    if version:
        typer.echo(__version__)


def main() -> None:
    # Collecting the objects of numba's import, as they are made and again at exit, is a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A terminal that cannot show a character must not end the run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="tagwright")
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TagwrightError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'the system said'}: {error.strerror or error}. Check it and try again.")
