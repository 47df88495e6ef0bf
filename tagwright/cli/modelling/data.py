"""tagwright data"""

from typing import Annotated

import typer
from typer import Argument

from tagwright.cli import common

app = typer.Typer(help="List or fetch the open corpora.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_corpora() -> None:
    """List the open corpora, with their licences."""
    from tagwright.io.corpus.sources import Converted, corpora_folder, sources, split_path
    from tagwright.io.terminal import table

    rows = []
    for name, source in sources().items():
        splits = [f"{split}*" if split_path(name, split).exists() else split for split in source.splits]
        fetched = "no" if isinstance(source, Converted) else "yes"
        rows.append([name, source.task, source.language, source.domain, source.licence, " ".join(splits), fetched])
    common.console().print(table("", ["name", "task", "lang", "domain", "licence", "splits", "pull"], rows, left=7))
    print(f"* is in {corpora_folder()}")


@app.command()
def pull(names: Annotated[list[str], Argument(help="Names from `tagwright data list`.")]) -> None:
    """Fetch corpora from their pinned sources and check them. `train` and `eval` then take NAME or NAME:SPLIT."""
    from tagwright.io.corpus.pull import pull
    from tagwright.io.corpus.sources import sources

    for name in names:
        with common.progress_bars() as new_bar:
            paths = pull(name, new_bar(name))
        print(f"{name}\n  licence: {sources()[name].licence}\n  credit: {sources()[name].credit}")
        print("\n".join(f"  {path}" for path in paths))
