"""python -m recipes NAME...: retrains bundled models in place."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, run

from recipes.workshop import Workshop
from tagwright.cli import common
from tagwright.errors import check_choice

_RECIPES = ("bert", "mini", "guesser", "classical", "languages", "multilingual", "bilstm", "cascade", "lemmas")


def rebuild(
    recipes: Annotated[list[str], Argument(help=f"Any of {', '.join(_RECIPES)}.")],
    work: Annotated[Path, Option(help="For checkpoints and the teacher's labels, about 2 GB.")] = Path("runs/rebuild"),
    trial: Annotated[bool, Option(help="Run on a tiny slice, and write under --work.")] = False,
) -> None:
    """Retrain bundled models in place, from the fetched corpora. It resumes if it is run again."""
    for name in recipes:
        check_choice("recipe", name, _RECIPES)
    with common.progress_bars() as new_bar:
        shop = Workshop.for_trial(work / "trial", new_bar) if trial else Workshop(work, new_bar)
        for name in sorted(set(recipes), key=_RECIPES.index):
            getattr(import_module(f"recipes.{name}"), f"rebuild_{name}")(shop)
    print(f"The models are in {shop.out}.")


if __name__ == "__main__":
    run(rebuild)
