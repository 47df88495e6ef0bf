"""What a process spends, on Linux. It needs only the standard library, so any Python can run it by its path.

As a program it runs a command, and prints that command's cost as JSON. A process's peak memory starts from that of the
one that spawned it, so the parent must be this small.
"""

import ctypes
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_seconds: float
    """Of the process and of all that it started."""
    seconds: float
    megabytes: float
    """The peak of the largest of those processes."""

    def since(self, earlier: "Cost") -> "Cost":
        return Cost(self.cpu_seconds - earlier.cpu_seconds, self.seconds - earlier.seconds, self.megabytes)


def children_of(pid: int) -> list[int]:
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


def spent_by(pid: int) -> Cost:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    ended_children = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    cpu_seconds = time.clock_gettime(clock.value) + sum(map(int, ended_children)) / os.sysconf("SC_CLK_TCK")
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2] or "0"  # one that has ended has none
    children = list(map(spent_by, children_of(pid)))
    return Cost(
        cpu_seconds + sum(child.cpu_seconds for child in children),
        time.perf_counter(),
        max([int(peak.split()[0]) / 1024, *(child.megabytes for child in children)]),
    )


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)))
