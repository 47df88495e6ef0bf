"""Other people's clients and checkers. `.ci/run` installs them into the folder that TAGWRIGHT_CHECKERS names."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EITHER_REVISION = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
SCENARIOS = [("conformance-stable", name) for name in ("server-initialize", "ping", *EITHER_REVISION)] + [
    ("conformance-alpha", name)
    for name in (*EITHER_REVISION, "caching", "http-header-validation", "sep-2164-resource-not-found")
]
OLD_CLIENT = """
import asyncio, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["serve"])
    for transport in (stdio_client(server), streamable_http_client(sys.argv[2])):
        async with transport as streams, ClientSession(*streams[:2]) as session:
            await session.initialize()
            result = await session.call_tool("tag_pos", {"text": "They book rooms"})
            print(*result.structuredContent["sentences"][0]["tags"])

asyncio.run(main())
"""
TAGWRIGHT = Path(sys.executable).with_name("tagwright")


@pytest.fixture(scope="module")
def checkers(need):
    return Path(need("TAGWRIGHT_CHECKERS", "the folder of checkers that .ci/run installs"))


@pytest.fixture(scope="module")
def url(checkers, http_server):
    with http_server() as (url, _):
        yield url


@pytest.fixture
def run(checkers, tmp_path):
    def output(*command):
        environment = os.environ | {"PATH": f"{checkers / 'node' / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=tmp_path, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return output


def test_the_inspector(run, checkers, url):
    inspector = checkers / "node_modules" / ".bin" / "mcp-inspector"
    called = run(
        inspector,
        "--cli",
        TAGWRIGHT,
        "serve",
        "--method",
        "tools/call",
        "--tool-name",
        "find_entities",
        "--tool-arg",
        "text=We met Anna Berg.",
    )
    assert json.loads(called)["structuredContent"]["entities"][0]["text"] == "Anna Berg"
    assert len(json.loads(run(inspector, "--cli", url, "--method", "tools/list", "--strict"))["tools"]) == 8


def test_an_mcp_1_client(run, checkers, url):
    assert run(checkers / "mcp1" / "bin" / "python", "-c", OLD_CLIENT, TAGWRIGHT, url) == "PRON VERB NOUN\n" * 2


@pytest.mark.parametrize(("package", "scenario"), SCENARIOS)
def test_conformance(run, checkers, url, package, scenario):
    revision = ["--spec-version", "2026-07-28"] * (package == "conformance-alpha")
    program = checkers / "node_modules" / package / "dist" / "index.js"
    report = run("node", program, "server", "--url", url, "--scenario", scenario, *revision)
    assert ", 0 failed" in report
    # That scenario has nothing to check on a server with no sessions.
    assert "Passed: 0/" not in report or scenario == "server-sse-multiple-streams"
