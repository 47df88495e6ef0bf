"""Resources, prompts and completions: the tag sets, the model cards and the common jobs."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ResourceNotFoundError
from mcp.server.mcpserver.resources import FunctionResource
from mcp.types import Completion

from tagwright.errors import TagwrightError
from tagwright.models import catalogue
from tagwright.models.card import Card
from tagwright.task import TASKS, task_named
from tagwright.tools import Workspace


def tagset_text(name: str) -> str:
    rows = [f"{tag.name}\t{tag.meaning}\t{tag.example}" for tag in task_named(name).tagset.values()]
    return "\n".join(["tag\tmeaning\texample", *rows, "", *task_named(name).conventions])


def add_reference(server: MCPServer[None], workspace: Workspace) -> None:
    def card_text(card: Card | None) -> str:
        return (
            card.model_dump_json(exclude={"checksums"})
            if card
            else json.dumps({"note": "See its page on huggingface.co."})
        )

    def offered_card(name: str) -> str:
        try:
            return card_text(workspace.card_of(name))
        except TagwrightError as error:
            raise ResourceError(str(error)) from None

    readers: dict[str, dict[str, Callable[[], str]]] = {
        "tagsets": {name: partial(tagset_text, name) for name in TASKS},
        "models": {
            f"{folder.name}-{card.language}": partial(card_text, card) for folder, card in catalogue.bundled().items()
        }
        | {name: partial(offered_card, name) for name in workspace.offered},
    }
    for kind, mime_type, about in (
        ("tagsets", "text/plain", "Each tag with its meaning and an example"),
        ("models", "application/json", "A model's card: corpora, licences and scores"),
    ):
        for name, read in readers[kind].items():
            uri = f"tagwright://{kind}/{quote(name, safe='')}"
            server.add_resource(FunctionResource(uri=uri, name=name, description=about, mime_type=mime_type, fn=read))
        server.resource(f"tagwright://{kind}/{{name}}", name=kind, description=about, mime_type=mime_type)(
            _lookup(readers[kind])
        )
    _add_prompts(server, workspace)

    async def complete(reference: Any, argument: Any, context: Any) -> Completion:
        choices = {
            "name": list(readers["tagsets" if "tagsets" in getattr(reference, "uri", "") else "models"]),
            "task": list(TASKS),
            "model": workspace.model_names(),
            "path": _paths(workspace, argument.value) if argument.name == "path" else [],
        }
        return Completion(values=[each for each in choices.get(argument.name, ()) if each.startswith(argument.value)])

    server.completion()(complete)  # type: ignore[no-untyped-call]


def _lookup(readers: dict[str, Callable[[], str]]) -> Callable[[str], str]:
    def read(name: str) -> str:
        if name not in readers:
            raise ResourceNotFoundError(f"There is no such resource. Choose one of: {', '.join(readers)}.")
        return readers[name]()

    return read


def _paths(workspace: Workspace, typed: str) -> list[str]:
    if workspace.gate:  # a file's name may identify someone
        return []
    folder, slash, _ = typed.rpartition("/")
    try:
        names = sorted(each.name for each in workspace.roots.locate(folder or ".")[0].iterdir())
    except (TagwrightError, OSError):
        return []
    return [folder + slash + name for name in names if name.isprintable() and not name.startswith(".")]


def review_opinions(path: str) -> str:
    """What reviewers praise and complain about, noun by noun."""
    return (
        f"Call describe_nouns with path {json.dumps(path)} and lemmas true. "
        "Judge each description as positive, negative or neutral, "
        "add them up by noun, and give a table of the nouns most talked about. Do not read the file itself."
    )


def who_and_what(path: str) -> str:
    """Who and what some documents are about."""
    return (
        f"Call find_entities with path {json.dumps(path)}, counts true and limit 30. "
        "List the main people, organisations and places, with their counts and documents. "
        "To learn who is named with one of them, call it again with near."
    )


def teach_types(path: str, types: str) -> str:
    """Teach the tagger your own entity types from a few examples, and find them in a file or folder."""
    return (
        f"Find these types of entity in {json.dumps(path)}: {types}. Give each type a short name in capitals.\n"
        "1. Get some varied sentences: read a small part of the text, or write a few like it.\n"
        "2. Mark 20 to 30 sentences as: Take [aspirin](DRUG) daily. Mark every entity of these types in each, and "
        "include a few sentences that have none.\n"
        "3. Call find_entities with that path, counts true, limit 20, and the sentences as teach.\n"
        "4. The result lists sentences that the model is unsure of, marked with its guesses. Correct them, add them "
        "to teach with all the earlier ones, and call again.\n"
        "5. Stop when the cross-validated F1 stops rising. Report what was found, with that F1 and its interval. "
        "Say that it measures agreement with your own marks."
    )


def why_this_tag(text: str, word: str, task: str = "upos", model: str = "crf") -> str:
    """Why a word got its tag, in plain words."""
    arguments = json.dumps({"text": text, "word": word, "task": task, "model": model}, ensure_ascii=False)
    return (
        f"Call explain_tag with {arguments}. Say in plain words what the tag is, how sure the model "
        "is, and which reasons decided it."
    )


def _add_prompts(server: MCPServer[None], workspace: Workspace) -> None:
    prompts: list[tuple[str, Callable[..., str]]] = [
        ("describe_nouns", review_opinions),
        ("find_entities", who_and_what),
        ("find_entities", teach_types),
        ("explain_tag", why_this_tag),
    ]
    for tool, prompt in prompts:
        if workspace.serves(tool):
            server.prompt()(prompt)
