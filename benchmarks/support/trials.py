"""What `benchmarks.speed` can time. A trial's name is TASK/WAY/MODEL, or that of a command or a server's call."""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mcp import Client

from benchmarks.support import contender
from benchmarks.support.meter import Cost, spent_by
from benchmarks.support.processes import TAGWRIGHT, cost_of, reported_by, serving
from benchmarks.support.text import WARM_UP, sample, write_file
from tagwright.io.corpus.sources import locate
from tagwright.tagging.corpus import read_corpus

_OURS = ("baseline", "hmm", "memm", "crf", "bilstm", "default", "mini", "cascade", "bert")
_SPACY = ("en_core_web_sm", "en_core_web_lg", "en_core_web_trf")
_UNTRAINED = ("python-crfsuite", "rustling")
_HUB = ("hf:dslim/bert-base-NER", "pipeline:dslim/bert-base-NER")
# Slow taggers read only the start of the text, so that a pass takes a few seconds.
_ALL_WORDS = 300_000
_MOST_WORDS = {"bilstm": 100_000, "default": 50_000, "mini": 10_000, "cascade": 8000}
_MOST_WORDS |= dict.fromkeys(_SPACY[:2], 20_000) | dict.fromkeys(("bert", _SPACY[2], *_HUB), 2000)
_SHORT_CALLS, _CLIENTS = 320, 32
_EMPTY_SERVER = """
from mcp.server import MCPServer
server = MCPServer("empty")
@server.tool()
def find_entities(text: str, model: str) -> str:
    return ""
server.run()
"""


class Result(NamedTuple):
    count: int  # type: ignore[assignment]
    """Of words, or else of starts or calls."""
    cost: Cost


@dataclass
class Trials:
    work: Path
    peers_python: str
    share: float

    def by_name(self) -> dict[str, Callable[[], Result]]:
        taggers = [
            *(("upos", "words", model) for model in (*_OURS, *_UNTRAINED)),
            *(("upos", "raw", model) for model in (*_OURS, _SPACY[0])),
            *(("ner", "words", model) for model in (*_OURS, *_SPACY, *_HUB)),
            *(("ner", "raw", model) for model in _OURS),
            *(("ner", way, model) for way in ("all-types", "sentences", "singly") for model in _OURS[3:6]),
            *((task, "dev", model) for task in ("upos", "ner") for model in ("default", "cascade", "bert")),
        ]
        tag, serve = [*TAGWRIGHT, "tag", "--text", sample(1).texts[0]], [*TAGWRIGHT, "serve"]
        empty = [sys.executable, "-c", _EMPTY_SERVER]
        return {
            **{"/".join(parts): partial(self._tagger, *parts) for parts in taggers},
            "command/jsonl": partial(self._command, "crf", "--task=ner", "--format=jsonl"),
            "command/counts": partial(self._command, "crf", "--counts"),
            "command/pattern": partial(self._command, "mini", "--pattern=PROPN VERB"),
            "command/mixed-pattern": partial(self._command, "mini", "--pattern=PER VERB"),
            "start/numpy": lambda: Result(1, cost_of([sys.executable, "-c", "import numpy"])),
            "start/upos": lambda: Result(1, cost_of(tag)),
            "start/ner": lambda: Result(1, cost_of([*tag, "--task=ner"])),
            "first-answer/empty": lambda: asyncio.run(_first_answer(empty)),
            "first-answer/uncompiled": lambda: asyncio.run(_first_answer(serve)),
            "call/empty": lambda: asyncio.run(_short_calls(empty)),
            "call/stdio": lambda: asyncio.run(_short_calls(serve)),
            "call/http": lambda: asyncio.run(_short_calls(serve, clients=1)),
            "call/many-clients": lambda: asyncio.run(_short_calls(serve, _CLIENTS)),
            "file/find_entities": lambda: asyncio.run(self._whole_file()),
        }

    def _words(self, model: str) -> int:
        return round(self.share * _MOST_WORDS.get(model, _ALL_WORDS))

    def _tagger(self, task: str, way: str, model: str) -> Result:
        python = self.peers_python if model in (*_SPACY, *_UNTRAINED) else sys.executable
        program, path = [python, "-m", contender.__name__, model, task], self.work / "input.json"
        if model in _UNTRAINED and not (self.work / f"{model}.model").exists():
            train = read_corpus(locate("ud-en-ewt", "train"), "upos")
            columns = [each.words for each in train], [each.tags for each in train]
            (self.work / "train.json").write_text(json.dumps(columns))
            reported_by([*program, "train", path])
        text = sample(self._words(model) // (5 if way in ("sentences", "singly") else 1))
        if way == "dev":
            dev = read_corpus(locate("ud-en-ewt", "dev"), "upos")[:: 8 if model == "bert" else 1]
            text, way = text._replace(sentences=[each.words for each in dev]), "words"
        if way == "words":
            path.write_text(json.dumps([[each.split() for each in WARM_UP], text.sentences]))
        else:
            path.write_text(json.dumps([WARM_UP, text.texts if way in ("sentences", "singly") else text.paragraphs]))
        return Result(text.words, reported_by([*program, way, path]))

    def _command(self, model: str, *flags: str) -> Result:
        text = sample(self._words(model))
        path = write_file(self.work / "input.txt", text.paragraphs)
        return Result(text.words, cost_of([*TAGWRIGHT, "tag", path, f"--model={model}", "--no-cache", *flags]))

    async def _whole_file(self) -> Result:
        """With the server's usual limit on a call's time, and no model loaded beforehand."""
        text = sample(round(self.share * _ALL_WORDS))
        path = write_file(self.work / "input.txt", text.paragraphs)
        async with serving([*TAGWRIGHT, "serve", f"--root={self.work}", "--no-cache"]) as server:
            return Result(text.words, await server.cost_of("find_entities", [{"path": path.name, "counts": True}]))


async def _first_answer(command: list[str]) -> Result:
    """From the server's spawn, as after an install."""
    with tempfile.TemporaryDirectory() as empty:
        started = Cost(0, time.perf_counter(), 0)
        async with serving(command, NUMBA_CACHE_DIR=empty, TAGWRIGHT_CACHE=empty) as server:
            await server.call("find_entities", {"text": sample(1).texts[0], "model": "default"})
            return Result(1, spent_by(server.pid).since(started))


async def _short_calls(command: list[str], clients: int = 0) -> Result:
    """Each on a sentence of its own. With no `clients`, on stdio."""
    calls = [{"text": text, "model": "crf"} for text in sample(20 * _SHORT_CALLS * 2).texts[:_SHORT_CALLS]]
    with tempfile.TemporaryDirectory() as cache:
        async with serving(command, bool(clients), TAGWRIGHT_CACHE=cache) as server:

            async def converse(number: int) -> None:
                async with Client(server.url or "") as client:
                    for arguments in calls[number::clients]:
                        await server.call("find_entities", arguments, client)

            await server.call("find_entities", {"text": " ".join(WARM_UP), "model": "crf"})
            if not clients:
                return Result(len(calls), await server.cost_of("find_entities", calls))
            before = spent_by(server.pid)
            await asyncio.gather(*map(converse, range(clients)))
            return Result(len(calls), spent_by(server.pid).since(before))
