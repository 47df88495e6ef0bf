"""The options of `tagwright eval` and `tagwright.evaluate`, and the suite that they make."""

from itertools import product
from pathlib import Path
from typing import Any

from tagwright.errors import TagwrightError, brief, check_choice
from tagwright.evals.suite import Constraints, Suite, checked_suite, read_suite_file
from tagwright.prompts.llm.endpoint import parse_rates
from tagwright.prompts.tagging.types import parse_types

Settings = dict[str, Any]

# Most options are settings of a suite, under the same name.
_OF_DATA = ("task", "lang", "column", "train", "folds", "type", "map", "tag_names")
_OF_ENDPOINT = (
    "base_url",
    "api_key_env",
    "api",
    "temperature",
    "reasoning_effort",
    "timeout",
    "price",
    "llm_on_premise",
)
_OF_PROMPT = ("batch", "repeats", "max_output_tokens", "parser")
_VARIED = ("shots", "examples", "format", "template")
_LOCAL_SYSTEMS = ("model", "predictions", "system")
_OF_SUITE = ("limit", "seed", "concurrency", "max_cost")
_OF_VERDICT = tuple(Constraints.model_fields)
_NEEDS = {
    "data": _OF_DATA,
    "llm": (*_OF_ENDPOINT, *_OF_PROMPT, *_VARIED, "hybrid"),
    "hybrid": ("unsure_below",),
}
_OPTIONS = [*_NEEDS, *(name for names in _NEEDS.values() for name in names), *_LOCAL_SYSTEMS, *_OF_SUITE, *_OF_VERDICT]


def suite_from(suite: str | Path | Settings | None, options: Settings) -> Suite:
    """The options add to a suite, which is a file or what one would hold."""
    for name in options:
        check_choice("option", name, dict.fromkeys(_OPTIONS))
    options = {name: value for name, value in options.items() if not (value is None or value is False or value == [])}
    for needed, names in _NEEDS.items():
        for name in names:
            if name in options and needed not in options:
                _refuse(name, f"--{needed}")
    if suite is None and "data" not in options:
        raise TagwrightError("There is nothing to score. Pass --data FILE, or a suite file.")

    settings = dict(read_suite_file(Path(suite)) if isinstance(suite, str | Path) else suite or {})
    settings["data"] = [*settings.get("data", ()), *_data(options)]
    settings["systems"] = [*settings.get("systems", ()), *_systems(options)] or [{"model": "default"}]
    settings["recommend"] = settings.get("recommend", {}) | _picked(options, _OF_VERDICT)
    source = str(suite) if isinstance(suite, str | Path) else "The options"
    checked = checked_suite(settings | _picked(options, _OF_SUITE), source)
    for spec in checked.data if "limit" in options else ():
        spec.limit = checked.limit
    return checked


def _data(options: Settings) -> list[Settings]:
    if "data" not in options:
        return []
    about = {name: str(each) if isinstance(each, Path) else each for name, each in options.items()}
    about = {"path": about["data"], **_picked(about, _OF_DATA)}
    if isinstance(about.get("tag_names"), str):
        about["tag_names"] = [name.strip() for name in about["tag_names"].split(",")]
    if types := about.pop("type", None):
        about = {"task": "ner", **about, "tags": parse_types(_pairs(types))}
    if "map" in about:
        about["map"] = _label_map(_pairs(about["map"]))
    return [about]


def _systems(options: Settings) -> list[Settings]:
    local = [
        {name: str(each) if isinstance(each, Path) else each}
        for name in _LOCAL_SYSTEMS
        for each in _several(options.get(name))
    ]
    prompts = _prompts(options)
    hybrids = [
        prompt | {"model": str(model)} | _picked(options, ("unsure_below",))
        for model, prompt in product(_several(options.get("hybrid")), prompts)
    ]
    return [*local, *prompts, *hybrids]


def _prompts(options: Settings) -> list[Settings]:
    """One for each combination of the repeatable options."""
    if "examples" in options and not any(_several(options.get("shots"))):
        _refuse("examples", "--shots above 0")
    shared = _picked(options, (*_OF_ENDPOINT, *_OF_PROMPT))
    shared["rates"] = parse_rates(shared.pop("price", None))
    shared["on_premise"] = shared.pop("llm_on_premise", False)
    varied = {name: _several(value) for name, value in _picked(options, _VARIED).items()}
    prompts: list[Settings] = []
    for llm, *values in product(_several(options.get("llm")), *varied.values()):
        prompt = {"llm": llm, **shared, **dict(zip(varied, values, strict=True))}
        if not prompt.get("shots"):
            prompt.pop("examples", None)
        if prompt not in prompts:
            prompts.append(prompt)
    return prompts


def _picked(options: Settings, names: tuple[str, ...]) -> Settings:
    return {name: options[name] for name in names if name in options}


def _several(value: Any) -> list[Any]:
    """A repeatable option takes one value or a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _pairs(value: Any) -> list[str]:
    """A dict stands for NAME=VALUE, repeated."""
    if isinstance(value, dict):
        return [f"{name}={each}" for name, each in value.items()]
    return list(map(str, _several(value)))


def _refuse(name: str, needed: str) -> None:
    flag = name.replace("_", "-")
    raise TagwrightError(f"--{flag} has no effect without {needed}. Add that, or set it in the suite file.")


def _label_map(entries: list[str]) -> dict[str, str] | str:
    if entries == ["common"]:
        return "common"
    renamed: dict[str, str] = {}
    for pair in (pair for entry in entries for pair in entry.split(",")):
        source, _, target = (part.strip() for part in pair.partition("="))
        if not source or not target:
            raise TagwrightError(
                f"--map {brief(source)} is not a pair. Write it like --map PERSON=PER, or --map common alone."
            )
        if renamed.setdefault(source, target) != target:
            raise TagwrightError(f"--map renames {source} both {renamed[source]} and {target}. Keep one.")
    return renamed
