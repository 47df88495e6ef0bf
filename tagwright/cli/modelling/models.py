"""tagwright models"""

from typing import Annotated

import typer
from typer import Argument

from tagwright.cli import common
from tagwright.progress import no_progress

app = typer.Typer(help="List, inspect or fetch models.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_models()


@app.command("list")
def list_models() -> None:
    """List what is usable here, with measured accuracy and speed."""
    from tagwright.io.terminal import table
    from tagwright.tools import Workspace, models

    result = models.list_models(Workspace(), models.NoArguments(), no_progress)
    rows = (
        [
            f"{each.name} (default)" if each.default and each.name != "default" else each.name,
            *map(str, (each.task, each.lang, each.split)),
            f"{100 * (each.accuracy or each.f1 or 0):.1f}",
            f"{each.words_per_second:,}" if each.words_per_second else "",
        ]
        for each in result.models
    )
    common.console().print(table("", ["model", "task", "lang", "split", "accuracy or F1", "words/s"], rows, left=4))
    print("\n".join(result.notes))


@app.command()
def show(
    model: Annotated[str, Argument(help="A bundled family or a folder.")],
    task: common.Task = None,
    lang: common.Lang = "en",
) -> None:
    """Print a model's card."""
    from tagwright.models import catalogue

    _, card = (
        catalogue.find_bundled(model, task or "upos", lang)
        if catalogue.is_bundled(model)
        else catalogue.find_folder(model)
    )
    print(card.model_dump_json(indent=1))


@app.command()
def pull(
    models: Annotated[list[str] | None, Argument(help="bert (the default), hf:ID or a bert folder.")] = None,
    lang: common.Lang = "en",
) -> None:
    """Download and prepare an encoder now, so that its first use is quick and needs no network."""
    from tagwright import load
    from tagwright.models.catalogue import MANY_LANGUAGES, languages_for
    from tagwright.text.languages import AUTO

    for model in models or ["bert"]:
        languages = [lang]
        if lang == AUTO and MANY_LANGUAGES in languages_for(model, "upos"):
            languages = ["en", MANY_LANGUAGES]
        for each in languages:
            load(model, lang=each).tag("Ready.", confidence=True)
        print(f"{model} is ready.")


@app.command("compile")
def compile_loops() -> None:
    """Compile the taggers' loops now and keep the code, as when building an image."""
    from tagwright.tools.compiling import compile_all

    compile_all()
    print("The loops are compiled.")
