import os
import subprocess
import sys

import pytest

PROGRAM = """
from tagwright.decoding.compiled import compiled

@compiled
def double(number):
    return 2 * number

print(double(21), len(double.stats.cache_hits))
"""


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_an_empty_cache_file_is_written_again(tmp_path, ending):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, tmp_path / "program.py"], env=environment, text=True).strip()

    (tmp_path / "program.py").write_text(PROGRAM)
    run()
    (cached,) = tmp_path.rglob(f"*double*.{ending}")
    cached.write_bytes(b"")
    assert [run(), run()] == ["42 0", "42 1"]
