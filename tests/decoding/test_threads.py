import os
import subprocess
import sys
import threading

import numpy
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tagwright.decoding import threads
from tagwright.decoding.threads import one_blas_thread

FORKING = """
import os, signal, sys, threading
import tagwright

TEXT = "Anna Berg books rooms in Paris for the staff of Siemens. " * 40
tagger = tagwright.load(sys.argv[1], "ner")
expected = tagger.tag(TEXT).entities
is_done = threading.Event()

def keep_tagging():
    while not is_done.is_set():
        tagger.tag(TEXT)

busy = threading.Thread(target=keep_tagging)
busy.start()
codes = []
for is_used in (True, True, False):
    child = os.fork()
    if not child:
        signal.alarm(40)
        sys.exit(is_used and tagger.tag(TEXT).entities != expected)
    codes.append(os.waitpid(child, 0)[1])
    if any(codes):
        break
is_done.set()
busy.join()
print(codes, len(expected) > 40 and tagger.tag(TEXT).entities == expected)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
@pytest.mark.parametrize("model", ["crf", "default", "mini"])
def test_a_tagger_works_in_a_process_that_was_forked_while_it_was_in_use(model):
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    output = subprocess.check_output([sys.executable, "-c", FORKING, model], env=environment, text=True, timeout=200)
    assert output.strip() == "[0, 0, 0] True"


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("3:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, groups, files, cores):
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": groups}
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    quotas = threads._cpu_quotas(tmp_path)
    monkeypatch.setattr(threads, "_cpu_quotas", lambda: quotas)
    assert threads.usable_cores() == cores


def test_the_programs_own_blas_setting_comes_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if "numpy" in each["filepath"]}

    with threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("numpy's BLAS has no threads to limit here")
        early, late = one_blas_thread(), one_blas_thread()
        early.__enter__()
        with late:
            early.__exit__(None, None, None)
            assert threads() == {1}
        assert threads() == {2}


def test_work_is_shared_among_the_cores_and_each_item_is_done_once(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    together = threading.Barrier(3, timeout=30)
    done = []
    threads.on_all_cores(lambda item: (together.wait(), done.append(item)), range(9))
    assert sorted(done) == list(range(9))


def test_a_failure_in_any_thread_ends_the_work_and_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    caller, done, has_failed = threading.current_thread(), [], threading.Event()
    failed = []

    def work(item):
        if threading.current_thread() is not caller:
            failed.append(threading.current_thread())
            has_failed.set()
            raise MemoryError
        has_failed.wait(30)
        failed[0].join()
        done.append(item)

    with pytest.raises(MemoryError):
        threads.on_all_cores(work, range(100))
    assert len(done) <= 1


@pytest.mark.parametrize("model", ["bilstm", "mini"])
def test_scores_are_the_same_on_any_number_of_cores(load, monkeypatch, model):
    sentences = [["Anna", "Berg", *["books", "rooms"] * count] for count in range(20)]
    scores = []
    for cores in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        scores.append(load(model, "ner").lattices(sentences).emissions)
    numpy.testing.assert_array_equal(*scores)
