"""`make demo`: the MCP server, called through a real client, and then a small eval."""

import json
from collections.abc import Callable
from typing import Any

from mcp import Client

from tagwright.demos import SAMPLES
from tagwright.errors import TagwrightError
from tagwright.prompts.agent.loop import server_parameters

_CALLS: list[tuple[str, dict[str, Any]]] = [
    ("tag_pos", {"text": "They book rooms, and we read the book."}),
    ("find_entities", {"text": "Priya Nair joined Halden Bank in Oslo on 3 May 2024.", "rules": True}),
    ("find_phrases", {"path": "reviews.csv", "pattern": "NOUN+", "limit": 3}),
    ("explain_tag", {"text": "They book rooms.", "word": "book", "model": "crf"}),
]


async def call_the_tools(say: Callable[[str], None]) -> None:
    async with Client(server_parameters([SAMPLES])) as client:
        say(f"The server offers: {', '.join(tool.name for tool in (await client.list_tools()).tools)}")
        results = []
        for name, arguments in _CALLS:
            say(f"\n> {name} {json.dumps(arguments)}")
            results.append(await client.call_tool(name, arguments))
            say("\n".join(getattr(block, "text", "") for block in results[-1].content))
    if any(result.is_error for result in results):
        raise TagwrightError("A tool call failed; its message is above.")


def suite_settings(llm: str) -> dict[str, Any]:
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
    short_names = [each["name"] for each in short]
    taggers = [{"model": name} for name in ("hmm", "crf", "bert")]
    prompts = [
        {"name": f"{llm.rpartition('/')[2]} {shots}-shot", "llm": llm, "shots": shots, "data": short_names}
        for shots in (0, 4)
    ]
    return {"data": short + long, "systems": [*taggers, *prompts]}
