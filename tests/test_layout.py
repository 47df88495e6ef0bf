import tomllib
from pathlib import Path
from typing import get_args

from tagwright.task import TASKS, TaskName

ROOT = Path(__file__).parents[1]


def test_every_package_is_listed_for_the_wheel():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {
        ".".join([package, *module.parent.relative_to(ROOT / folder).parts])
        for package, folder in settings["package-dir"].items()
        for module in (ROOT / folder).rglob("*.py")
    }
    assert found == set(settings["packages"])


def test_schemas_offer_every_task():
    assert get_args(TaskName) == tuple(TASKS)
