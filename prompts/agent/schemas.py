"""The server's tools as function definitions for a chat model."""

import re
from dataclasses import dataclass
from typing import Any

from mcp.types import Tool as ListedTool

from tagwright.tools.functions import strict_schema
from tagwright.tools.registry import TOOLS


@dataclass(frozen=True)
class ToolSchemas:
    """They never depend on the request, so an endpoint can keep them in its prompt cache."""

    tools: list[ListedTool]
    strict: bool = False
    main_only: bool = False

    def definitions(self, errors: list[str]) -> list[dict[str, Any]]:
        """With `main_only`, an argument that one of `errors` names is offered too."""
        named = set(re.findall(r"\w+", " ".join(errors)))
        return [{"type": "function", "function": self._function(tool, named)} for tool in self.tools]

    def _function(self, tool: ListedTool, named: set[str]) -> dict[str, Any]:
        schema = tool.input_schema
        if self.main_only:
            offered = named.union(TOOLS[tool.name].main)
            arguments = {name: argument for name, argument in schema["properties"].items() if name in offered}
            schema = schema | {"properties": arguments}
        function: dict[str, Any] = {"name": tool.name, "description": tool.description, "parameters": schema}
        if self.strict:
            function |= {"parameters": strict_schema(schema), "strict": True}
        return function
