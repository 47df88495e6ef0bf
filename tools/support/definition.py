"""What a tool is: a typed function, with flat arguments and a result that reads well as JSON and as text."""

import difflib
import json
import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from tagwright.errors import TagwrightError, brief, validation_summary
from tagwright.progress import Progress, no_progress
from tagwright.tools.support.workspace import Workspace

Schema = dict[str, Any]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Result(BaseModel):
    """Some hosts show a model only the structured form and some only the text, so each is complete."""

    def structured(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)

    def text(self) -> str:
        raise NotImplementedError


_Arguments = TypeVar("_Arguments", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[_Arguments]):
    name: str
    title: str
    description: str
    arguments: type[_Arguments]
    result: type[Result]
    function: Callable[[Workspace, _Arguments, Progress], Result]
    main: tuple[str, ...] = ()
    """The arguments that most calls need, the required ones among them, in the order to offer them."""
    details: Callable[[Workspace], str] | None = None
    """The part of its description that depends on which models are offered."""

    def description_for(self, workspace: Workspace) -> str:
        return f"{self.description} {self.details(workspace)}" if self.details else self.description

    @cached_property
    def input_schema(self) -> Schema:
        """Flat, with no `$ref`, null union or title: hosts trip on the first two, and users pay for the third."""
        schema = _plain(self.arguments.model_json_schema())
        arguments = {name: schema["properties"][name] for name in self.main} | schema["properties"]
        for argument in arguments.values():
            for costly in ("minimum", "maximum", "default"):  # of several choices, the first is the default
                argument.pop(costly, None)
            if argument.get("additionalProperties") is True:
                del argument["additionalProperties"]
        return schema | {"properties": arguments}

    def main_schema(self, also: Container[str] = ()) -> Schema:
        """With only the main arguments, and those in `also`. A small model fills every one that it is shown."""
        arguments = self.input_schema["properties"]
        shown = {name: argument for name, argument in arguments.items() if name in self.main or name in also}
        return self.input_schema | {"properties": shown}

    @cached_property
    def output_schema(self) -> Schema:
        return _plain(self.result.model_json_schema(), keep_null=("next_offset",))

    def check(self, given: dict[str, Any]) -> _Arguments:
        """A blank stands for an argument left out, and a JSON string for the list or table that it spells."""
        known = self.input_schema["properties"]
        for name in given.keys() - known.keys():
            close = difflib.get_close_matches(name[:50], known, 1)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise TagwrightError(
                f"{self.name} has no argument {brief(name)}. {hint}It takes: {', '.join(known) or 'nothing'}."
            )
        # Models that write every argument leave the unused ones blank. An empty text is still a text.
        needed = ("text", *self.input_schema.get("required", ()))
        values = {
            name: _decoded(value, known[name]["type"])
            for name, value in given.items()
            if value is not None and (value != "" or name in needed)
        }
        try:
            return self.arguments.model_validate(values)
        except ValidationError as error:
            got = error.errors()[0]
            shown = "" if got["type"] == "missing" else f" (got {brief(got['input'])})"
            form = """, as in where=["stars<=2"],""" if got["loc"][:1] == ("where",) else ""
            raise TagwrightError(
                f"Bad arguments for {self.name}: {validation_summary(error)}{shown}. Correct them{form} and call again."
            ) from None

    def __call__(self, workspace: Workspace, given: dict[str, Any], progress: Progress = no_progress) -> Result:
        """Every call comes through here, so a workspace's gate sees all that goes in and out."""
        result: Result = (workspace.gate or Tool.run)(self, workspace, given, progress)
        return result

    def run(self, workspace: Workspace, given: dict[str, Any], progress: Progress) -> Result:
        return self.function(workspace, self.check(given), progress)


def _decoded(value: Any, kind: str) -> Any:
    if not isinstance(value, str) or kind not in ("array", "object"):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        if kind != "array":
            return value
        # Marked sentences or tests, one to a line; or else a few words.
        return value.splitlines() if re.search(r"]\(|[<>=~]", value) else value.replace(",", " ").split()


def _plain(root: Schema, keep_null: tuple[str, ...] = ()) -> Schema:
    """With references written out, titles dropped and optional values given their own type."""

    def visit(node: Schema, name: str = "") -> Schema:
        node = {key: value for key, value in node.items() if key not in ("title", "$defs") and value is not None}
        if "$ref" in node:
            return visit(root["$defs"][node.pop("$ref").rpartition("/")[2]] | node)
        if "anyOf" in node and name not in keep_null:
            (kept,) = (option for option in node.pop("anyOf") if option != {"type": "null"})
            return visit(kept | node)
        if "properties" in node:
            node["properties"] = {key: visit(value, key) for key, value in node["properties"].items()}
            node.pop("description", None)
        return node | {
            key: visit(node[key]) for key in ("items", "additionalProperties") if isinstance(node.get(key), dict)
        }

    return visit(root)
