"""Running a model's calls on the real MCP server."""

import asyncio
import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from mcp import Client, StdioServerParameters

from tagwright.errors import TagwrightError
from tagwright.prompts.agent.profiles import Profile
from tagwright.prompts.agent.trace import CallRecord, Trace
from tagwright.prompts.llm.messages import ToolCall
from tagwright.tools import Workspace
from tagwright.tools.functions import parse_arguments
from tagwright.tools.registry import TOOLS

_MOST_CALLS_AT_ONCE = 16
_WRITTEN_CALL = re.compile(r'"name":\s*"(\w+)",\s*"arguments":\s*(?=\{)')
_REPEATED = "You already made this call. Use its result, or change the arguments."
# The server needs to find its caches and the hub, and has no use for an endpoint's key.
_INHERITED_PREFIXES = (
    "TAGWRIGHT_C",
    "TAGWRIGHT_ENCODER",
    "HF_",
    "XDG_",
    "NUMBA_",
    "OMP_",
    "PYTHON",
    "SSL_",
    "HTTPS_PROXY",
    "NO_PROXY",
)


def server_parameters(profile: Profile, roots: Iterable[str | Path], models: list[str]) -> StdioServerParameters:
    """A call that names no model gets the first of `models` that does its task."""
    # A wrong root or model is reported here, and not by a dying server.
    workspace = Workspace(roots, default_models=models)
    arguments = ["-P", "-m", "tagwright.cli", "serve"]
    arguments += [f"--root={root}" for root in workspace.roots]
    arguments += [f"--default-model={model}" for model in models]
    if profile.result_bytes:
        arguments.append(f"--result-bytes={profile.result_bytes}")
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED_PREFIXES)}
    return StdioServerParameters(command=sys.executable, args=arguments, env=environment)


async def run_calls(server: Client, calls: list[ToolCall], trace: Trace, profile: Profile) -> list[CallRecord]:
    """Together, and each only if `trace` does not hold it already."""
    seen = {_signature(record.tool, record.arguments) for record in trace.calls}

    async def run(number: int, call: ToolCall) -> CallRecord:
        record = CallRecord(tool=call.name, arguments=call.arguments, result="", outcome="error")
        signature = _signature(call.name, call.arguments)
        if number >= _MOST_CALLS_AT_ONCE:
            record.result = f"Not run: make at most {_MOST_CALLS_AT_ONCE} calls at once."
            return record
        if signature in seen:
            record.result = _REPEATED
            record.outcome = "repeat"
            return record
        seen.add(signature)
        try:
            written = parse_arguments(call.arguments)
            mended = _text_or_path(written, trace.request) if profile.mends_text_or_path else []
            for arguments, note in mended or [(written, None)]:
                result = await server.call_tool(call.name, _with_limit(call.name, arguments, profile))
                record.result = "\n".join(getattr(block, "text", "") for block in result.content)
                if not result.is_error:
                    record.outcome = "ok"
                    record.note = note
                    break
        except Exception as error:  # whatever went wrong, the model is told and may mend it
            record.result = str(error)
        return record

    return list(await asyncio.gather(*(run(number, call) for number, call in enumerate(calls))))


def _with_limit(name: str, arguments: dict[str, Any], profile: Profile) -> dict[str, Any]:
    takes_limit = name in TOOLS and "limit" in TOOLS[name].arguments.model_fields
    needs_limit = profile.items and takes_limit and arguments.get("path") and not arguments.get("limit")
    return arguments | {"limit": profile.items} if needs_limit else arguments


def calls_in(text: str) -> list[ToolCall]:
    """Those that are written out as JSON, whatever stands around them."""
    calls = []
    for number, match in enumerate(_WRITTEN_CALL.finditer(text)):
        with suppress(ValueError, RecursionError):
            _, end = json.JSONDecoder().raw_decode(text, match.end())
            calls.append(ToolCall(id=f"written{number}", name=match[1], arguments=text[match.end() : end]))
    return calls


def _signature(name: str, arguments: str) -> str:
    try:
        given = {key: value for key, value in parse_arguments(arguments).items() if value is not None}
    except TagwrightError:
        return name + arguments
    return name + json.dumps(given, sort_keys=True)


def _text_or_path(arguments: dict[str, Any], request: str) -> list[tuple[dict[str, Any], str | None]]:
    """The mended arguments to try in turn, each with a note for the model.

    A small model that is offered `text` and `path` gives both, and invents the one that it does not need.
    """
    text = arguments.get("text")
    path = arguments.get("path")
    if not (isinstance(text, str) and isinstance(path, str) and text and path and text != path):
        return []
    request = " ".join(request.split())
    quoted = " ".join(text.split()).strip(".")
    # A word of the quoted text names no file, even where a file has that name.
    rest = request.replace(quoted, " ") if " " in quoted else request

    mended: list[tuple[dict[str, Any], str | None]] = []
    if named := next((name for name in (path, PurePath(path).name) if _mentions(rest, name)), None):
        mended.append((arguments | {"path": named, "text": None}, f"Read {named}, not `text`."))
    if quoted and quoted in request:
        mended.append((arguments | {"path": None}, "Read `text`, not `path`."))
    return mended


def _mentions(request: str, name: str) -> bool:
    return bool(re.search(r"\w", name) and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", request))
