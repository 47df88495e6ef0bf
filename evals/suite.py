"""What to evaluate: data sets, systems and constraints, from a TOML file or from flags."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tagwright.errors import TagwrightError, validation_summary
from tagwright.io.files import read_lines
from tagwright.models.folder import TUNED_TEMPLATE
from tagwright.prompts.llm.endpoint import Endpoint
from tagwright.prompts.llm.prices import CORE_HOUR_USD
from tagwright.prompts.tagging.prompt import PromptSettings
from tagwright.task import TaskName

_PATH_KEYS = ("path", "train", "model", "predictions", "template")
_CODE_KEYS = ("system", "parser")
# FILE.py:FUNC, or the function itself.
Code = str | Callable[[str], Any]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DataSpec(_Strict):
    path: str
    """A file, a folder of plain text, or an open corpus as NAME or NAME:SPLIT."""
    name: str | None = None
    task: TaskName = "upos"
    lang: str = "en"
    train: str | None = None
    """Where examples come from, and which words count as known."""
    folds: int | None = Field(None, ge=2, le=100)
    """Each of so many parts is scored with examples and training from the others."""
    column: str | None = None
    limit: int | None = Field(None, ge=1)
    map: dict[str, str] | Literal["common"] = {}
    """Renames labels, in the gold data and in every system's output."""
    tags: dict[str, str] = {}
    """The user's own tags, each with its meaning."""
    tag_names: list[str] | None = None
    """What the tags 0, 1 and so on stand for, in a file that has numbers for tags."""
    conventions: list[str] | None = None


class SystemSpec(Endpoint, PromptSettings):
    """A `model`, an `llm`, `predictions`, a `system`, or a `model` and an `llm` together, which is a hybrid."""

    llm: str = ""
    model: str | None = None
    predictions: Path | None = None
    system: Code | None = None
    """From a text to (start, end, label)."""
    parser: Code | None = None
    """From a reply to (text, label). The template then goes out as it is written."""
    name: str | None = None
    data: list[str] = Field(default_factory=list)
    """The names of the data sets to run on; all if empty."""
    repeats: int = Field(1, ge=1, le=20)
    unsure_below: float = Field(0.8, ge=0, le=1)
    """A hybrid asks the LLM where any word's confidence is under this."""

    @model_validator(mode="after")
    def _has_one_source(self) -> "SystemSpec":
        if sum(map(bool, (self.predictions, self.system, self.model or self.llm))) != 1:
            raise ValueError("a system needs a model, an llm, both (a hybrid), or else predictions or a function")
        if self.parser and not (self.llm and self.template):
            raise ValueError("a parser needs an llm, and a template with {{ text }}")
        if self.parser and (self.shots or self.format or self.batch > 1):
            raise ValueError("with a parser the template goes out as written, so it takes no shots, format or batch")
        tuned = Path(self.local_name) / TUNED_TEMPLATE
        if self.in_process and self.template is None and tuned.is_file():
            self.template = tuned
        return self

    def label(self) -> str:
        if self.system and not self.name:
            return Path(self.system).name if isinstance(self.system, str) else getattr(self.system, "__name__", "yours")
        if self.name or self.predictions or not self.llm:
            return self.name or self.model or Path(self.predictions or "").name
        parts = [self.llm] if self.parser else [self.llm, f"{self.shots}-shot"]
        if self.examples == "nearest" and self.shots:
            parts.append("nearest")
        if self.format:
            parts.append(self.format)
        if self.template and self.template.name != TUNED_TEMPLATE:
            parts.append(self.template.stem)
        return f"{self.model} + {' '.join(parts)}" if self.model else " ".join(parts)


class Constraints(_Strict):
    margin: float = Field(0.01, ge=0, lt=1)
    """How far under the best score still counts as good enough."""
    min_score: float | None = Field(None, ge=0, le=1)
    budget: float | None = Field(None, ge=0)
    """Dollars for a million words."""
    on_premise: bool = False
    explainable: bool = False


class Suite(_Strict):
    data: list[DataSpec] = Field(min_length=1)
    systems: list[SystemSpec] = Field(min_length=1)
    recommend: Constraints = Constraints()
    limit: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0)
    concurrency: int = Field(4, ge=1, le=256)
    max_cost: float | None = Field(None, ge=0)
    core_hour_usd: float = Field(CORE_HOUR_USD, ge=0)


def read_suite_file(path: Path) -> dict[str, Any]:
    """Its settings, not yet checked, with paths taken from the file's own folder."""
    try:
        settings = tomllib.loads("".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise TagwrightError(
            f"{path} is not a TOML suite: {error}. Mend it, or pass a data file with --data."
        ) from None
    for section in ("data", "systems"):
        entries = settings.setdefault(section, [])
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise TagwrightError(f"{path}: start each of its {section} with the line [[{section}]].")
        for entry in entries:
            for key in _PATH_KEYS:
                beside = path.parent / str(entry.get(key))
                if key in entry and beside.exists() and (key != "model" or (beside / "card.json").exists()):
                    entry[key] = str(beside)
            for key in _CODE_KEYS:
                if isinstance(entry.get(key), str):
                    entry[key] = str(path.parent / entry[key])
            source, _, name = str(entry.get("llm")).partition(":")
            if source == "local" and name and (path.parent / name).is_dir():
                entry["llm"] = f"local:{path.parent / name}"
    return settings


def checked_suite(settings: dict[str, Any], source: str) -> Suite:
    try:
        return Suite.model_validate(settings)
    except ValidationError as error:
        raise TagwrightError(f"{source}: {validation_summary(error)}. See docs/evals.md for the settings.") from None
