"""Every feature through Python, the command, stdio and HTTP, at several sizes: time for each word, and peak memory."""

import asyncio
import json
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.support import processes, uses
from benchmarks.support.meter import Cost
from benchmarks.support.processes import TAGWRIGHT, FailedRun, print_heading, print_row, rounded
from benchmarks.support.text import WARM_UP, sample, write_file
from benchmarks.support.uses import FEATURES, Feature
from tagwright.errors import TagwrightError, check_choice

INTERFACES = ("python", "command", "stdio", "http")
_SIZES = (1, 10_000, 1_000_000)
_ONE_SENTENCE_ONLY = ("explain",)


def measure(name: str, interface: str, model: str, path: Path, cache: Path) -> Cost:
    """In a new process. All but the command have first answered the same question about a few other sentences."""
    feature, environment = FEATURES[name], {"TAGWRIGHT_CACHE": str(cache)}
    warm_up = write_file(path.with_stem("warm-up"), WARM_UP)
    if interface == "python":
        return processes.reported_by([sys.executable, "-m", uses.__name__, name, model, warm_up, path], **environment)
    if interface == "command":
        Path(f"{path}.mapping").unlink(missing_ok=True)
        return processes.cost_of([*TAGWRIGHT, *feature.command(path, model)], **environment)
    return asyncio.run(_through_server(feature, interface == "http", model, warm_up, path, environment))


async def _through_server(
    feature: Feature, over_http: bool, model: str, warm_up: Path, path: Path, environment: dict[str, str]
) -> Cost:
    command = [*TAGWRIGHT, "serve", f"--root={path.parent}", "--call-seconds=0", f"--default-model={model}"]
    if feature.method == "mask":
        command.append("--mask")
    async with processes.serving(command, over_http, **environment) as server:
        await server.call(*feature.tool_call(warm_up))
        tool, arguments = feature.tool_call(path)
        return await server.cost_of(tool, [arguments])


def _report(name: str, interface: str, model: str, path: Path, words: int, kept: bool) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for tags in ("cold", "kept")[: 1 + kept]:
            cost = measure(name, interface, model, path, Path(cache))
            figures = 1e6 * cost.cpu_seconds / words, cost.cpu_seconds, cost.seconds, cost.megabytes
            print_row(name, interface, f"{words:,}", tags, *map(rounded, figures))


def main(
    feature: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(FEATURES)}. Repeats.")] = None,
    interface: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(INTERFACES)}. Repeats.")] = None,
    size: Annotated[list[int] | None, typer.Option(min=1, help="In words; 1 is one sentence. Repeats.")] = None,
    model: Annotated[str, typer.Option(help="The model that tags. Masking keeps its own.")] = "default",
    kept: Annotated[bool, typer.Option(help="Ask again in a new process, which finds the tags on disk.")] = True,
    cores: Annotated[int, typer.Option(min=1, help="The cores to run on.")] = 1,
) -> None:
    """Prints a Markdown table. By default it has every feature, interface and size, which takes hours."""
    try:
        for name in feature or ():
            check_choice("feature", name, FEATURES)
        for name in interface or ():
            check_choice("interface", name, INTERFACES)
    except TagwrightError as error:
        raise typer.BadParameter(str(error)) from None
    processes.use_cores(cores)
    processes.cost_of([*TAGWRIGHT, "models", "compile"])
    print_heading("feature", "interface", "words", "tags", "CPU µs a word", "CPU s", "s", "peak MB")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, uses.TERMS_FILE).write_text(json.dumps(uses.TERMS))
        for words, name, way in product(size or _SIZES, feature or FEATURES, interface or INTERFACES):
            if words > 1 and name in _ONE_SENTENCE_ONLY:
                continue
            text, path = sample(words), Path(folder, f"{words}.{FEATURES[name].file_kind}")
            if not path.exists():
                # The one sentence comes first at every size, so that `near` and `about` find their name.
                write_file(path, list(dict.fromkeys([*sample(1).paragraphs, *text.paragraphs])))
            try:
                _report(name, way, model, path, text.words, kept)
            except* FailedRun as failure:
                failures += 1
                print(f"{name} through {way} failed: {failure.exceptions!r}", file=sys.stderr)
    sys.exit(bool(failures))


if __name__ == "__main__":
    typer.run(main)
