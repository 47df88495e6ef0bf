"""The tools, by name."""

from typing import Any

from tagwright.errors import check_choice
from tagwright.tools.decoding import VITERBI
from tagwright.tools.entities import FIND_ENTITIES
from tagwright.tools.explanation import EXPLAIN_TAG
from tagwright.tools.models import LIST_MODELS
from tagwright.tools.nouns import DESCRIBE_NOUNS
from tagwright.tools.phrases import FIND_PHRASES
from tagwright.tools.pos import TAG_POS
from tagwright.tools.reading import READ_TEXT
from tagwright.tools.support.definition import Tool
from tagwright.tools.support.workspace import Workspace

# Small models favour what comes first, so tag_pos, whose name fits any request, follows the more exact tools.
_ALL: list[Tool[Any]] = [
    FIND_ENTITIES,
    FIND_PHRASES,
    TAG_POS,
    DESCRIBE_NOUNS,
    READ_TEXT,
    EXPLAIN_TAG,
    VITERBI,
    LIST_MODELS,
]
TOOLS = {tool.name: tool for tool in _ALL}


def tool_named(name: str) -> Tool[Any]:
    check_choice("tool", name, TOOLS)
    return TOOLS[name]


def served_tools(workspace: Workspace) -> dict[str, Tool[Any]]:
    for name in workspace.tools:
        check_choice("tool", name, TOOLS)
    return {name: tool for name, tool in TOOLS.items() if workspace.serves(name)}
