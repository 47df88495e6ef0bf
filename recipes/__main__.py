"""python -m recipes NAME...: retrains bundled models in place."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, run

from recipes.build import Build
from tagwright.cli import common
from tagwright.errors import check_choice

# In the order in which they rest on one another.
_RECIPES = ("distil", "routers", "classical", "crf", "languages", "multilingual", "lemmas")


def rebuild(
    recipes: Annotated[list[str], Argument(help=f"Any of {', '.join(_RECIPES)}.")],
    work: Annotated[Path, Option(help="For split text, labels and checkpoints.")] = Path("runs/rebuild"),
    trial: Annotated[bool, Option(help="Run on a tiny slice, and write under --work.")] = False,
) -> None:
    """Retrain bundled models in place, from the open corpora."""
    for name in recipes:
        check_choice("recipe", name, _RECIPES)
    with common.progress_bars() as new_bar:
        build = Build.for_trial(work / "trial", new_bar) if trial else Build(work, new_bar)
        for name in [name for name in _RECIPES if name in recipes]:
            module = import_module("recipes.distillation.students" if name == "distil" else f"recipes.{name}")
            getattr(module, f"rebuild_{name}")(build)
    print(f"The models are in {build.out}.")


if __name__ == "__main__":
    run(rebuild)
