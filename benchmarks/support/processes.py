"""Timing a command, a program or a server's calls, each in a new process."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from mcp import Client, StdioServerParameters

from benchmarks.support import meter
from benchmarks.support.meter import Cost, children_of, spent_by

TAGWRIGHT = [sys.executable, "-P", "-m", "tagwright.cli"]
_LONGEST_CALL_SECONDS = 3600


class FailedRun(Exception):
    pass


def use_cores(count: int) -> None:
    """For this process, and all that it starts."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-count:])
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), str(count))


def reported_by(program: Sequence[object], **environment: str) -> Cost:
    """The cost that a program prints as its last line."""
    done = subprocess.run(list(map(str, program)), env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise FailedRun(done.stderr[-2000:])
    return Cost(*json.loads(done.stdout.splitlines()[-1]))


def cost_of(command: Sequence[object], **environment: str) -> Cost:
    """From its start to its end."""
    return reported_by([sys.executable, "-P", meter.__file__, *command], **environment)


@dataclass
class Server:
    client: Client
    pid: int
    url: str | None

    async def call(self, tool: str, arguments: dict[str, Any], client: Client | None = None) -> None:
        result = await (client or self.client).call_tool(tool, arguments, read_timeout_seconds=_LONGEST_CALL_SECONDS)
        if result.is_error or (result.structured_content or {}).get("partial"):
            raise FailedRun(f"{tool} gave no whole result: {str(result.content)[:500]}")

    async def cost_of(self, tool: str, calls: Iterable[dict[str, Any]], client: Client | None = None) -> Cost:
        """CPU time and memory are the server's alone."""
        before = spent_by(self.pid)
        for arguments in calls:
            await self.call(tool, arguments, client)
        return spent_by(self.pid).since(before)


@asynccontextmanager
async def serving(command: list[str], over_http: bool = False, **environment: str) -> AsyncIterator[Server]:
    """A server that has listed its tools."""
    async with AsyncExitStack() as stack:
        others, url = set(children_of(os.getpid())), None
        if over_http:
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            command = [*command, "--http", f"--port={port}"]
            process = stack.enter_context(
                subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.terminate)
            await _until_listening(process, port)
            url = f"http://127.0.0.1:{port}/mcp"
        on_stdio = StdioServerParameters(command=command[0], args=command[1:], env=os.environ | environment)
        client = await stack.enter_async_context(Client(url or on_stdio))
        await client.list_tools()
        (pid,) = set(children_of(os.getpid())) - others
        yield Server(client, pid, url)


async def _until_listening(process: subprocess.Popen[bytes], port: int) -> None:
    while process.poll() is None:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        await asyncio.sleep(0.05)
    raise FailedRun(f"The server ended as it started: {process.args!r}")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def rounded(number: float) -> str:
    """To three figures."""
    return f"{float(f'{number:.3g}'):,.10g}"
