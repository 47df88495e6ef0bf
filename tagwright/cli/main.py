"""The `tagwright` command. A command imports what it needs when it runs, so that each starts quickly."""

import atexit
import gc
import os
import sys
from collections import Counter
from pkgutil import resolve_name
from typing import Any

import typer

from tagwright import __version__
from tagwright.decoding.background import COMPILER
from tagwright.errors import TagwrightError
from tagwright.text.normalise import printable

# Each command's module in this package, and its function or group there.
_COMMANDS = {
    "serve": "agents.serve:serve",
    "tag": "tag:tag",
    "mask": "mask:mask",
    "unmask": "mask:unmask",
    "explain": "explain:explain",
    "viterbi": "viterbi:viterbi",
    "train": "modelling.train:train",
    "teach": "modelling.teach:teach",
    "eval": "harness.evaluate:evaluate",
    "eval-agent": "harness.evaluate_agent:evaluate_agent",
    "compare": "harness.compare:compare",
    "agent": "agents.agent:agent",
    "models": "modelling.models:app",
    "data": "modelling.data:app",
    "demo": "demo:app",
}


def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Local, explainable part-of-speech and named-entity tagging for LLM agents."""
    if version:
        typer.echo(__version__)


def _program(arguments: list[str]) -> Any:
    """With only the command that the arguments name, or with all if they name none."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    for name in _COMMANDS.keys() & arguments[:1] or _COMMANDS:
        command = resolve_name(f"tagwright.cli.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return typer.main.get_command(app)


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
    COMPILER.may_end_soon = True
    # Collecting the objects that imports make, as they are made and again at exit, is a fifth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A terminal that cannot show a character must not end the run.
    # Windows would give a pipe or a file its own code page, and JSON must be UTF-8.
    encoding = None if sys.stdout.isatty() else "utf-8"
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        command = _program(sys.argv[1:])
        _refuse_repeats(command, sys.argv[1:])
        command(prog_name="tagwright")
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TagwrightError as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        subject = error.filename or "the system said"
        sys.exit(printable(f"Error: {subject}: {error.strerror or error}. Check it and try again."))
