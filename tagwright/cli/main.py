"""The `tagwright` command. A command imports what it needs when it runs, so that each starts quickly."""

import atexit
import gc
import os
import sys
from collections import Counter
from typing import Any

import typer

from tagwright import __version__
from tagwright.cli import demo, explain, tag, viterbi
from tagwright.cli.agents import agent, serve
from tagwright.cli.harness import compare, evaluate, evaluate_agent
from tagwright.cli.modelling import data, models, teach, train
from tagwright.errors import TagwrightError
from tagwright.text.normalise import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (serve.serve, tag.tag, explain.explain, viterbi.viterbi, train.train, teach.teach):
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


def _refuse_repeats(command: Any, arguments: list[str]) -> None:
    """Typer would keep the last value of an option that is given twice, and drop the first in silence."""
    context = command.context_class(command, resilient_parsing=True)
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and not (option.multiple or option.is_flag or option.count):
            raise TagwrightError(f"{option.opts[0]} is given {count} times, and takes one value. Give it once.")
    subcommands = getattr(command, "commands", {})
    if rest and rest[0] in subcommands:
        _refuse_repeats(subcommands[rest[0]], rest[1:])


def main() -> None:
    # Collecting the objects of numba's import, as they are made and again at exit, is a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A terminal that cannot show a character must not end the run.
    # Windows would give a pipe or a file its own code page, and JSON must be UTF-8.
    encoding = None if sys.stdout.isatty() else "utf-8"
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        command = typer.main.get_command(app)
        _refuse_repeats(command, sys.argv[1:])
        command(prog_name="tagwright")
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TagwrightError as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        subject = error.filename or "the system said"
        sys.exit(printable(f"Error: {subject}: {error.strerror or error}. Check it and try again."))
