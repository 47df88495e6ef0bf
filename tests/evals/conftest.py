import json

import pytest

from tagwright.demos import SAMPLES

DATA = SAMPLES / "pos-model-labelled.txt"
RIGHT = {" ".join(pair.rpartition("/")[0] for pair in line.split()): line for line in DATA.read_text().splitlines()}


@pytest.fixture
def right_answer():
    """To a request about the part-of-speech sample."""

    def answer(body):
        question = body.get("messages", body.get("input"))[-1]["content"]
        return "\n".join(RIGHT[line] for line in question.splitlines())

    return answer


@pytest.fixture
def oracle(http_mock, completion, right_answer):
    return http_mock(lambda path, body: completion(right_answer(body)))


@pytest.fixture
def run(cli, tmp_path):
    """`tagwright eval`, by default on the part-of-speech sample. Its result also has `systems` and `verdict`."""

    def evaluate(*flags, server=None, llm="m", data=DATA, out="run", fails=False):
        endpoint = ["--llm", llm, "--base-url", server.url] if server else []
        done = cli("eval", "--data", data, "--out", tmp_path / out, *endpoint, *flags, fails=fails)
        path = tmp_path / out / "results.json"
        if path.exists():
            results = json.loads(path.read_text())
            done.systems = results["systems"]
            done.verdict = results["datasets"][0]["recommendation"]
        return done

    return evaluate
