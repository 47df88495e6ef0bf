import socket
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tagwright.demos import SAMPLES
from tagwright.prompts.llm import client

LONG = SAMPLES / "pos-long-model-labelled.txt"
# A request costs at most $0.002: 100 tokens of output at $20 a million.
PRICED = ["--price", "0,20", "--max-output-tokens", 100]


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The client's waits pass at once."""
    fake = SimpleNamespace(now=1.0)
    fake.monotonic = lambda: fake.now
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + seconds)
    monkeypatch.setattr(client, "time", fake)
    return fake


def slow(path, body):
    time.sleep(0.6)
    return 200, {}


@pytest.mark.parametrize(
    "answer",
    [
        slow,
        lambda path, body: (200, b'{"choices": [{"mess'),
        lambda path, body: (200, {"choices": [{}]}),
        lambda path, body: (504, {"error": {"message": "gateway"}}),
    ],
    ids=["time-out", "broken JSON", "no message", "retried"],
)
def test_requests_that_fail_count_against_the_limit_and_are_reported(run, http_mock, answer):
    server = http_mock(answer)
    done = run(*PRICED, "--max-cost", 0.009, "--timeout", 0.5, server=server, fails=True)
    (row,) = done.systems
    assert len(server.seen) <= row["failed_requests"] == 4
    assert row["cost_usd"] == row["failed_cost_usd"] == pytest.approx(0.008)
    assert "New requests cost up to $0.008" in done.stdout


def test_a_retry_that_succeeds_still_counts_the_try_before(run, http_mock, completion, right_answer):
    server = http_mock(lambda path, body: completion(right_answer(body)) if server.seen[1:] else (502, {}))
    (row,) = run(*PRICED, "--limit", 1, server=server).systems
    assert (row["accuracy"], row["cost_usd"]) == (1, pytest.approx(0.002 + 0.0002))


def test_what_was_spent_is_said_even_when_the_run_stops(run, http_mock, completion, right_answer):
    server = http_mock(lambda path, body: (402, {}) if server.seen[2:] else completion(right_answer(body)))
    done = run(*PRICED, "--concurrency", 1, server=server, fails=True)
    assert ("no credit" in done.stderr, "New requests cost $0.0004" in done.stdout) == (True, True)


@pytest.mark.parametrize(("status", "most_requests"), [(400, 5), (500, 15), (429, 20)])
def test_a_run_stops_early_when_every_request_fails(run, http_mock, status, most_requests):
    server = http_mock(lambda path, body: (status, {"error": {"message": "no luck"}}))
    done = run("--concurrency", 1, server=server, data=LONG, fails=True)
    assert len(server.seen) <= most_requests
    assert (done.systems[0]["statuses"], "no luck" in done.stderr) == ({"failed": 170}, True)


def test_a_ten_second_burst_of_429_is_ridden_out_for_free(run, http_mock, completion, right_answer, clock):
    server = http_mock(lambda path, body: (429, {}) if clock.now < 11 else completion(right_answer(body)))
    (row,) = run(*PRICED, "--concurrency", 1, server=server).systems
    assert (row["statuses"], row["cost_usd"]) == ({"answered": 8}, pytest.approx(8 * 0.0002))


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\ncontent-length: 9999\r\n\r\n", b"HTTP/1.1 200 OK\r\nx-pad:"])
def test_the_time_out_covers_a_reply_that_drips(run, start):
    over = threading.Event()

    def drip():
        connection, _ = listener.accept()
        with connection, suppress(ConnectionError):
            connection.sendall(start)
            for _ in range(600):
                if over.wait(0.05):
                    break
                connection.sendall(b" ")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, daemon=True).start()
        server = SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}")
        done = run("--timeout", 1, "--limit", 1, server=server, fails=True)
        over.set()
    assert "no whole answer within 1 s" in done.stderr
