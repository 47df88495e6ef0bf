"""`make demo`: the MCP server, called through a real client, and then a small eval."""

import json
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from mcp import Client

from tagwright.demos import SAMPLES
from tagwright.errors import TagwrightError
from tagwright.prompts.agent.calls import server_parameters
from tagwright.prompts.agent.profiles import STANDARD

_CALLS: list[tuple[str, dict[str, Any]]] = [
    ("tag_pos", {"text": "They book rooms, and we read the book."}),
    ("find_entities", {"text": "Priya Nair joined Halden Bank in Oslo on 3 May 2024.", "rules": True}),
    ("find_phrases", {"path": "reviews.csv", "pattern": "NOUN+", "limit": 3}),
    ("explain_tag", {"text": "They book rooms.", "word": "book", "model": "crf"}),
]


async def call_the_tools(say: Callable[[str], None]) -> None:
    async with Client(server_parameters(STANDARD, [SAMPLES], models=[])) as client:
        say(f"The server offers: {', '.join(tool.name for tool in (await client.list_tools()).tools)}")
        results = []
        for name, arguments in _CALLS:
            say(f"\n> {name} {json.dumps(arguments)}")
            results.append(await client.call_tool(name, arguments))
            say("\n".join(getattr(block, "text", "") for block in results[-1].content))
    if any(result.is_error for result in results):
        raise TagwrightError("A tool call failed; its message is above.")


def local_llm() -> dict[str, Any] | None:
    """The settings of a small chat model in this process. None where that cannot run."""
    if find_spec("torch") and find_spec("transformers"):
        return {"llm": "local:HuggingFaceTB/SmolLM2-135M-Instruct"}
    return None


def suite_settings(endpoint: dict[str, Any] | None) -> dict[str, Any]:
    """The second half. A chat model on a CPU is slow, so prompts get a few sentences, and taggers many as well."""
    tasks = {"pos": "upos", "ner": "ner"}
    short = [
        {
            "name": f"short model-labelled {kind} sample",
            "task": task,
            "path": str(SAMPLES / f"{kind}-model-labelled.txt"),
            "train": str(SAMPLES / f"{kind}-examples-model-labelled.txt"),
        }
        for kind, task in tasks.items()
    ]
    long = [
        {
            "name": f"long model-labelled {kind} sample",
            "task": task,
            "path": str(SAMPLES / f"{kind}-long-model-labelled.txt"),
        }
        for kind, task in tasks.items()
    ]
    taggers = [{"model": name} for name in ("hmm", "crf", "bert")]
    if endpoint is None:
        return {"data": long, "systems": taggers}
    model_name = endpoint.get("llm", "").rpartition("/")[2]
    short_names = [each["name"] for each in short]
    prompts = [
        {**endpoint, "name": f"{model_name} {shots}-shot", "shots": shots, "data": short_names} for shots in (0, 4)
    ]
    return {"data": short + long, "systems": [*taggers, *prompts]}
