import json
import os
import socket
import subprocess
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mcp.client.stdio  # noqa: F401  (it keeps the stderr of its import, which must outlive one test's capture)
import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_cache_path

import tagwright
from tagwright.cli.main import main
from tagwright.io.corpus.sources import split_path

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def needed(variable, what):
    """Outside CI a missing resource skips its tests; in CI nothing may be skipped."""
    if not os.environ.get(variable):
        (pytest.fail if os.environ.get("TAGWRIGHT_SKIP_NOTHING") else pytest.skip)(f"set {variable} to {what}")
    return os.environ[variable]


@pytest.fixture(scope="session")
def need():
    return needed


@pytest.fixture(scope="session")
def corpus():
    needed("TAGWRIGHT_CORPORA", "a folder of fetched corpora")
    return split_path


@pytest.fixture(scope="session")
def cases():
    folder = Path(__file__).with_name("cases")
    return lambda name: [json.loads(line) for line in (folder / name).read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def real_llm():
    return [
        "--llm",
        "SmolLM2-135M-Instruct",
        "--base-url",
        needed("TAGWRIGHT_LLM_URL", "a served SmolLM2-135M-Instruct"),
    ]


@pytest.fixture(scope="session")
def load():
    return cache(tagwright.load)


@pytest.fixture(autouse=True)
def _no_real_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def _new_cache(tmp_path_factory):
    """Makes a folder for TAGWRIGHT_CACHE with no kept tags. It shares the prepared encoders, which are slow to make."""
    encoders = Path(os.environ.get("TAGWRIGHT_CACHE") or user_cache_path("tagwright")).absolute() / "encoders"
    encoders.mkdir(parents=True, exist_ok=True)

    def make():
        folder = tmp_path_factory.mktemp("cache")
        (folder / "encoders").symlink_to(encoders, target_is_directory=True)
        return str(folder)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGWRIGHT_CACHE", make())
        yield make


@pytest.fixture(autouse=True)
def _no_kept_tags(_new_cache, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", _new_cache())


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs a command in this process, so that an uncaught exception fails the test."""

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["tagwright", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capfd.readouterr()
        code = stopped.value.code
        assert bool(code) == fails, f"{code}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, code, out, err + (code if isinstance(code, str) else ""))

    return run


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as taken:
            return taken.getsockname()[1]

    return find


@pytest.fixture
def http_mock():
    """Serves `answer(path, body)`, which gives a status and JSON or bytes, on loopback."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
                server.seen.append({"path": self.path, "body": body, "key": self.headers.get("authorization")})
                status, reply = answer(self.path, body)
                content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                self.send_response(status)
                for header in {
                    "content-type": "application/json",
                    "content-length": len(content),
                    "retry-after-ms": 1,
                }.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(content)

            def do_GET(self):
                self.do_POST()

            def log_message(self, *arguments):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def completion():
    def make(text="", finish="stop", usage=True, **message):
        choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
        return 200, {
            "choices": [choice],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10} if usage else None,
        }

    return make
