"""Each tool once, as a typed function with a pydantic result. The MCP server and function calling share them."""

from tagwright.tools.functions import Toolbox
from tagwright.tools.registry import TOOLS, served_tools, tool_named
from tagwright.tools.support.workspace import Workspace

__all__ = ["TOOLS", "Toolbox", "Workspace", "served_tools", "tool_named"]
