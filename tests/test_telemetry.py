import os
import platform
import signal
import subprocess
import sys

import pytest

SOCKET_CALLS = {"x86_64": 41, "aarch64": 198}
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() not in SOCKET_CALLS, reason="the guard is Linux's seccomp"
)
# Native code passes Python's audit hooks by. With this filter, the kernel kills a process that asks for any socket
# but a local one (AF_UNIX), before it has one. Threads and child processes inherit it.
GUARD = f"""
import ctypes, struct, sys
LOAD, JUMP_IF_EQUAL, RETURN, KILL, ALLOW = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
steps = [
    (LOAD, 0, 0, 0), (JUMP_IF_EQUAL, 0, 3, {SOCKET_CALLS.get(platform.machine())}),
    (LOAD, 0, 0, 16), (JUMP_IF_EQUAL, 1, 0, 1),
    (RETURN, 0, 0, KILL), (RETURN, 0, 0, ALLOW),
]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
NO_NEW_PRIVILEGES, SECCOMP, FILTER = 38, 22, 2
assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert prctl(SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(program)), 0, 0) == 0
"""
TEXT = "Anna Berg lives in Paris."
# onnxruntime sends nothing where it finds the variables of a CI service.
KEPT_VARIABLES = ("PATH", "PYTHONPATH", "NUMBA_CACHE_DIR")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def guarded(tmp_path, home):
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    environment |= {"HOME": str(home), "TMPDIR": str(home), "TAGWRIGHT_CACHE": str(tmp_path / "cache")}

    def run(program):
        command = [sys.executable, "-c", GUARD + program]
        return subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True)

    return run


def test_the_guard_stops_native_code_that_opens_a_socket(guarded):
    assert guarded("ctypes.CDLL(None).socket(2, 1, 0)").returncode == -signal.SIGSYS


@pytest.mark.parametrize("model", ["default", "mini"])
def test_tagging_opens_no_socket_and_writes_only_to_our_cache(guarded, home, model):
    result = guarded(f"import tagwright\nprint(tagwright.load({model!r}, 'ner').tag({TEXT!r}).entities)")
    assert result.returncode == 0, result.stderr
    assert "Paris" in result.stdout
    assert list(home.iterdir()) == []


def test_workers_open_no_socket_and_write_only_to_our_cache(guarded, home, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(TEXT)
    arguments = ["tagwright", "tag", str(tmp_path / "a.txt"), str(tmp_path / "b.txt"), "--model", "mini", "--jobs", "2"]
    result = guarded(f"from tagwright.cli.main import main\nsys.argv = {arguments!r}\nmain()")
    assert result.returncode == 0, result.stderr
    assert "Paris" in result.stdout
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("imports", ["tagwright, huggingface_hub.utils", "huggingface_hub.utils, tagwright"])
def test_requests_to_the_hub_name_no_torch_and_no_agent(guarded, imports):
    result = guarded(f"import {imports}\nprint(huggingface_hub.utils.build_hf_headers()['user-agent'])")
    assert result.returncode == 0, result.stderr
    assert {part.split("/")[0] for part in result.stdout.split("; ")} == {"unknown", "hf_hub", "python"}
