"""How the tools are shown to a model, and how the arguments that it writes are read."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from mcp.types import Tool as ListedTool

from tagwright.tools.functions import strict_schema
from tagwright.tools.registry import TOOLS

# A small model favours the first tool, so a rarer one is moved there by a request that uses one of its words.
_CUES = {
    "describe_nouns": "sentiment sentiments opinion opinions say think feel complain praise describe described",
    "explain_tag": "why explain",
    "viterbi": "viterbi",
    "list_models": "models",
}


@dataclass(frozen=True)
class Offer:
    strict: bool = False
    """Strict schemas make a model write every argument, which small ones do badly."""
    main_only: bool = False
    """Only each tool's main arguments, and any other once the request or an error has named it."""

    def definitions(self, listed: list[ListedTool], request: str, errors: list[str]) -> list[dict[str, Any]]:
        named = _words(" ".join([request, *errors]))
        functions = []
        if self.main_only:
            # Later lines are most often the text to work on.
            asked = _words(request.strip().partition("\n")[0])
            listed = sorted(listed, key=lambda tool: asked.isdisjoint(_CUES.get(tool.name, "").split()))
        for tool in listed:
            schema = TOOLS[tool.name].main_schema(named) if self.main_only else tool.input_schema
            rest = {"parameters": strict_schema(schema), "strict": True} if self.strict else {"parameters": schema}
            functions.append({"name": tool.name, "description": tool.description, **rest})
        return [{"type": "function", "function": function} for function in functions]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def readings(arguments: dict[str, Any], request: str) -> list[tuple[dict[str, Any], str]]:
    """The arguments to try in turn, each with a note for the model.

    A small model that is offered `text` and `path` gives both, and invents the one that it does not need.
    """
    text, path = arguments.get("text"), arguments.get("path")
    if not (isinstance(text, str) and isinstance(path, str) and text and path and text != path):
        return [(arguments, "")]
    asked, quoted = " ".join(request.split()), " ".join(text.split()).strip(".")
    # A word of the quoted text names no file, even where a file has that name.
    rest = asked.replace(quoted, " ") if " " in quoted else asked
    named = next((each for each in (path, PurePath(path).name) if _stands_in(rest, each)), None)
    found = [(arguments | {"path": named, "text": None}, f"Read {named}, not `text`.")] if named else []
    if quoted and quoted in asked:
        found.append((arguments | {"path": None}, "Read `text`, not `path`."))
    return found or [(arguments, "")]


def _stands_in(request: str, name: str) -> bool:
    return bool(_words(name) and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", request))
