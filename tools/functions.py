"""The tools as OpenAI's and Anthropic's definitions, for programs that call a model themselves."""

import json
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagwright.errors import TagwrightError, brief, check_choice
from tagwright.tools.masking import MaskingGate
from tagwright.tools.registry import served_tools
from tagwright.tools.support.definition import Schema
from tagwright.tools.support.workspace import Workspace

if TYPE_CHECKING:
    from tagwright.masking.masker import Masker


def strict_schema(schema: Schema) -> Schema:
    """Strict mode requires every argument and allows no free keys, so optional ones take null, and tables JSON text."""
    properties = {}
    for name, given in schema["properties"].items():
        argument = {key: value for key, value in given.items() if key != "default"}
        if argument["type"] == "object":
            argument = {
                "type": "string",
                "description": f"JSON: {argument.get('description', '{state:value}')}",
            }
        if name not in schema.get("required", ()):
            argument["type"] = [argument["type"], "null"]
            if "enum" in argument:
                argument["enum"] = [*argument["enum"], None]
        properties[name] = argument
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def parse_arguments(arguments: str | dict[str, Any]) -> dict[str, Any]:
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise TagwrightError(
            f"The arguments {brief(arguments, 100)} are not a JSON object. "
            f'Write them like {{"text": "..."}} and call again.'
        )
    return parsed


class Toolbox:
    """`roots` are the folders that `path` may read, and `models` those offered beside the bundled ones.

    `tools` names the tools to offer, if not all. `cache` keeps tags on disk.
    `masker` hides personal data in every result, and can restore the answer.
    """

    def __init__(
        self,
        roots: Iterable[str | Path] = (),
        models: Iterable[str | Path] = (),
        *,
        tools: Iterable[str] = (),
        cache: bool = True,
        masker: "Masker | None" = None,
    ) -> None:
        self.workspace = Workspace(roots, models, tools=tools, cache=cache)
        if masker is not None:
            MaskingGate(self.workspace, masker)
        self._tools = served_tools(self.workspace)

    def definitions(self, api: str = "chat", *, main_only: bool = False) -> list[dict[str, Any]]:
        """The `tools` argument of Chat Completions, of `api="responses"`, or of `api="anthropic"`'s Messages.

        `main_only` leaves out the arguments that few calls need, which saves tokens and suits a small model.
        """
        check_choice("API", api, ("chat", "responses", "anthropic"))
        if api == "anthropic":
            return [
                {
                    "name": tool.name,
                    "description": tool.description_for(self.workspace),
                    "input_schema": deepcopy(tool.main_schema() if main_only else tool.input_schema),
                }
                for tool in self._tools.values()
            ]
        functions = [
            {
                "name": tool.name,
                "description": tool.description_for(self.workspace),
                "parameters": strict_schema(tool.main_schema() if main_only else tool.input_schema),
                "strict": True,
            }
            for tool in self._tools.values()
        ]
        return [{"type": "function", **({"function": each} if api == "chat" else each)} for each in functions]

    def call(self, name: str, arguments: str | dict[str, Any]) -> str:
        """Runs a model's call and gives the text to send back. A mistake gives a message that the model can act on."""
        try:
            check_choice("tool", name, self._tools)
            return self._tools[name](self.workspace, parse_arguments(arguments)).text()
        except TagwrightError as error:
            return f"Error: {error}"
