import os
import subprocess
import sys

import numpy as np
import pytest

from tagwright.decoding.compiled import compiled

HELPER = """
from tagwright.decoding.compiled import inlined

@inlined
def scaled(number):
    return 2 * number
"""
PROGRAM = """
import os, sys, tempfile, time
import numpy as np
from helper import scaled
from tagwright.decoding.background import COMPILER
from tagwright.decoding.compiled import compiled_later

@compiled_later(microseconds=1000)
def first(numbers):
    return scaled(numbers[0])

def refuse(*_, **__):
    raise PermissionError

kind = sys.argv[1]
if kind == "read-only":  # permissions would not stop root
    tempfile.TemporaryFile = refuse
COMPILER.in_background = kind in ("server", "forking server")
COMPILER.may_end_soon = kind == "command"
for size in sys.argv[2:]:
    result = first(np.ones(int(size)))
    state = "python" if "numba" in sys.modules else "no-numba"
    for code in first.codes.values():
        state = "loaded" if code.stats.cache_hits else "compiled"
    print(state, int(result), flush=True)
    while kind == "forking server" and COMPILER.lock.acquire(blocking=False):
        COMPILER.lock.release()
        time.sleep(0.005)
    if kind == "forking server" and (child := os.fork()):
        sys.exit(os.waitpid(child, 0)[1])
    kind = "server"
    while COMPILER.is_busy:
        time.sleep(0.05)
"""


@pytest.fixture
def run(tmp_path):
    """Calls a loop on inputs of these sizes in a new process. Says how each call ran, and its result."""
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "helper.py").write_text(HELPER)
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment["TAGWRIGHT_CACHE"] = str(tmp_path / "cache")

    def run_program(*arguments):
        command = [sys.executable, tmp_path / "program.py", *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True, timeout=100).splitlines()

    return run_program


def test_a_loop_is_compiled_once_small_calls_add_up_and_later_runs_reuse_it(run):
    assert run("library", 100, 100, 100) == ["python 2", "python 2", "compiled 2"]
    assert run("read-only", 1) == ["loaded 2"]
    assert run("command", 100, 200) == ["no-numba 2", "loaded 2"]


def test_a_server_compiles_behind_its_calls(run):
    assert run("server", 1000, 1) == ["python 2", "compiled 2"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_process_that_was_forked_during_compiling_can_go_on(run):
    assert run("forking server", 1, 5000) == ["python 2", "compiled 2"]


def test_a_loop_runs_where_nothing_can_be_written(run, tmp_path):
    assert run("read-only", 1000) == ["compiled 2"]
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_change_to_a_helper_in_another_file_is_noticed(run, tmp_path):
    run("library", 1000)
    (tmp_path / "helper.py").write_text(HELPER.replace("2", "30"))
    assert run("library", 1000) == ["compiled 30"]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_an_empty_cache_file_is_written_again(run, tmp_path, ending):
    run("library", 1000)
    (cached,) = tmp_path.rglob(f"*.{ending}")
    cached.write_bytes(b"")
    assert run("library", 1000) + run("library", 1000) == ["compiled 2", "loaded 2"]


def test_code_for_one_type_never_rounds_another():
    @compiled
    def shifted(numbers, shift: float):
        return numbers[0] + shift

    assert [shifted(np.ones(1, np.int32), 0), shifted(np.ones(1, np.int32), 0.5)] == [1, 1.5]
    assert shifted(np.full(1, 0.25), 0) == 0.25
