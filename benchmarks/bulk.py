"""`tagwright tag` on large files: memory as the input grows, and two jobs against two separate processes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support.common import ONE_THREAD, TAGWRIGHT, mixed_text

# A small parent of its own, since a child's peak starts from that of the process which spawns it.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(-1).ru_maxrss)"
)


def _command(path: Path, *flags: str) -> list[str]:
    return [*TAGWRIGHT, "tag", str(path), "--model=crf", "--format=jsonl", f"--out={path}.out", *flags]


def _seconds(*commands: list[str]) -> float:
    started = time.perf_counter()
    processes = [subprocess.Popen(each, env=ONE_THREAD, stderr=subprocess.DEVNULL) for each in commands]
    if any(process.wait() for process in processes):
        raise RuntimeError("a run failed")
    return time.perf_counter() - started


def main() -> None:
    sentences, texts = mixed_text()
    with tempfile.TemporaryDirectory() as folder:

        def written(name: str, words: int) -> Path:
            count = round(words * len(texts) / sum(map(len, sentences)))
            Path(folder, name).write_text("\n\n".join(texts[at % len(texts)] for at in range(count)), encoding="utf-8")
            return Path(folder, name)

        small, large, *halves = (
            written("1.txt", 10**6),
            written("10.txt", 10**7),
            *(written(f"{name}.txt", 5 * 10**6) for name in "ab"),
        )
        peaks = [
            int(subprocess.check_output([sys.executable, "-c", _PEAK, *_command(path)], stderr=subprocess.DEVNULL))
            // 1024
            for path in (small, large)
        ]
        print(
            f"Peak memory: {peaks[0]} MB for 1 million words, {peaks[1]} MB for 10 million ({peaks[1] / peaks[0]:.2f}x)"
        )
        apart, together = _seconds(*map(_command, halves)), _seconds(_command(large, "--jobs=2"))
        print(
            f"10 million words: {together:.1f} s with --jobs 2, {apart:.1f} s in two processes "
            f"({apart / together:.2f}x as fast)"
        )


if __name__ == "__main__":
    main()
