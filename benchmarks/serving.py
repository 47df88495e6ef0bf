"""The server on loopback: start-up, round trip, many clients, and a long call beside short ones."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles
from typing import Annotated, Any

import typer
from mcp import Client, StdioServerParameters

from benchmarks.support.common import TAGWRIGHT, mixed_text
from tagwright.tools.compiling import compile_all

_EMPTY = (
    "from mcp.server import MCPServer\ns = MCPServer('e')\n@s.tool()\ndef empty(text: "
    "str) -> str:\n    return ''\ns.run()"
)
_SENTENCE = "The battery is amazing but the screen is dull."
_CLIENTS, _CALLS = 32, 20_000


def _stdio(command: list[str]) -> Client:
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ)))


async def _timed(client: Client, name: str, **arguments: Any) -> float:
    started = time.perf_counter()
    if (await client.call_tool(name, arguments)).is_error:
        raise RuntimeError(f"{name} failed")
    return 1000 * (time.perf_counter() - started)


async def _against_an_empty_server() -> None:
    commands = [sys.executable, "-c", _EMPTY], [*TAGWRIGHT, "serve"]
    starts: list[list[float]] = [[], []]
    for _ in range(5):
        for times, command in zip(starts, commands, strict=True):
            started = time.perf_counter()
            async with _stdio(command) as client:
                await client.list_tools()
                times.append(time.perf_counter() - started)
    empty, ours = map(median, starts)
    print(f"From spawn to the tool list: {ours:.2f} s against {empty:.2f} s ({ours / empty:.2f}x)")
    async with _stdio(commands[0]) as bare, _stdio(commands[1]) as client:
        trips: list[list[float]] = [[], []]
        for _ in range(10):
            trips[0] += [await _timed(bare, "empty", text=_SENTENCE) for _ in range(100)]
            trips[1] += [await _timed(client, "tag_pos", text=_SENTENCE, model="crf") for _ in range(100)]
    empty, ours = map(median, trips)
    print(f"A one-sentence crf call on stdio: {ours:.2f} ms against {empty:.2f} ms ({ours / empty:.2f}x)")


async def _first_answer(command: list[str], tool: str, **environment: str) -> tuple[float, float]:
    """The seconds from spawn to the answer, and those of the call alone."""
    started = time.perf_counter()
    parameters = StdioServerParameters(command=command[0], args=command[1:], env=os.environ | environment)
    async with Client(parameters) as client:
        await client.list_tools()
        call = await _timed(client, tool, text=_SENTENCE)
        return time.perf_counter() - started, call / 1000


async def _new_install() -> None:
    empty, ours = [], []
    for _ in range(5):
        empty.append((await _first_answer([sys.executable, "-c", _EMPTY], "empty"))[0])
        with tempfile.TemporaryDirectory() as no_code:
            ours.append(await _first_answer([*TAGWRIGHT, "serve"], "find_entities", NUMBA_CACHE_DIR=no_code))
    whole, call = map(median, zip(*ours, strict=True))
    print(
        f"A new install's first answer: {whole:.2f} s from spawn against {median(empty):.2f} s "
        f"({whole / median(empty):.1f}x); the call itself takes {call:.2f} s"
    )


def _megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1024


async def _many_clients(url: str, pid: int, texts: list[str]) -> None:
    faults, memory = 0, []

    async def converse(number: int) -> None:
        nonlocal faults
        async with Client(url) as client:
            for turn in range(_CALLS // _CLIENTS):
                # Every answer must hold its own call's mark, or for entities slice its own text.
                mark = f"c{number}t{turn}"
                text = f"We saw {mark} there. {texts[(number * _CALLS // _CLIENTS + turn) % len(texts)]}"
                name, more = [
                    ("tag_pos", {}),
                    ("find_entities", {}),
                    ("find_phrases", {"pattern": f'"{mark}"'}),
                    ("explain_tag", {"word": mark}),
                ][turn % 4]
                result = await client.call_tool(name, {"text": text, "model": "crf", **more})
                found = result.structured_content or {}
                right = (
                    all(text[each["start"] : each["end"]] == each["text"] for each in found["entities"])
                    if "entities" in found
                    else mark in str(found)
                )
                faults += result.is_error or not right
                if number == 0 and turn % 125 == 124:
                    memory.append(_megabytes(pid))

    started = time.perf_counter()
    await asyncio.gather(*map(converse, range(_CLIENTS)))
    rate = _CALLS / (time.perf_counter() - started)
    print(
        f"{_CLIENTS} clients, {_CALLS:,} mixed calls: "
        f"{faults} errors or crossed answers, {rate:.0f} calls/s, MB at each fifth: {memory}"
    )


async def _long_beside_short(url: str) -> None:
    async with Client(url) as client, Client(url) as other:
        alone = [await _timed(client, "tag_pos", text=_SENTENCE, model="crf") for _ in range(200)]
        long, beside = (
            asyncio.create_task(_timed(other, "find_phrases", path="long.txt", pattern="ADJ* NOUN+", model="crf")),
            [],
        )
        while not long.done():
            beside.append(await _timed(client, "tag_pos", text=_SENTENCE, model="crf"))
        print(
            f"Short calls over HTTP: median {median(alone):.1f} ms alone; "
            f"beside a call of {long.result() / 1000:.1f} s, "
            f"median {median(beside):.1f} ms and 99th percentile {quantiles(beside, n=100)[-1]:.0f} ms"
        )


def main(first_answer: Annotated[bool, typer.Option("--first-answer", help="Measure only that.")] = False) -> None:
    asyncio.run(_new_install())
    if first_answer:
        return
    compile_all()
    asyncio.run(_against_an_empty_server())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
    texts, url = mixed_text()[1], f"http://127.0.0.1:{port}/mcp"
    with tempfile.TemporaryDirectory() as root:
        Path(root, "long.txt").write_text("\n\n".join(texts), encoding="utf-8")
        with subprocess.Popen(
            [*TAGWRIGHT, "serve", "--http", f"--port={port}", f"--root={root}"], stderr=subprocess.DEVNULL
        ) as server:
            try:
                time.sleep(4)
                asyncio.run(_many_clients(url, server.pid, texts))
                asyncio.run(_long_beside_short(url))
            finally:
                server.terminate()


if __name__ == "__main__":
    typer.run(main)
