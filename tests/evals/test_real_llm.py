import json

import pytest

from tagwright.demos import SAMPLES
from tagwright.evals.results import read_run

LOCAL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
DATA, EXAMPLES = SAMPLES / "pos-model-labelled.txt", SAMPLES / "pos-examples-model-labelled.txt"


@pytest.mark.parametrize(("name", "task"), [("ud-en-ewt", "upos"), ("uner-en-ewt", "ner")])
def test_taggers_and_prompts_on_real_sentences(cli, corpus, real_llm, tmp_path, name, task):
    flags = [
        "--task",
        task,
        "--model",
        "crf",
        "--shots",
        0,
        "--shots",
        2,
        "--limit",
        2,
        "--max-output-tokens",
        30,
    ]
    cli("eval", "--data", name, *real_llm, *flags, "--concurrency", 1, "--out", tmp_path)
    results, samples = read_run(tmp_path)
    tagger, zero, few = results.systems
    assert (tagger.trained_on_corpus, tagger.contaminated) == (True, False)
    assert few.input_tokens > zero.input_tokens > zero.cached_tokens > 0
    assert all(each.reply for each in samples[2:])


@pytest.mark.parametrize("form", ["json", "keyed"])
def test_a_real_server_enforces_the_schema(cli, real_llm, tmp_path, form):
    cli("eval", "--data", DATA, *real_llm, "--format", form, "--limit", 2, "--concurrency", 1, "--out", tmp_path)
    (row,) = read_run(tmp_path)[0].systems
    assert (row.in_tagset, row.aligned, row.schema_enforced) == (1, 1, True)


def test_a_model_in_the_process_answers_the_same_with_a_reused_prefix(cli, tmp_path):
    flags = [
        "--data",
        DATA,
        "--train",
        EXAMPLES,
        "--llm",
        LOCAL,
        "--shots",
        2,
        "--max-output-tokens",
        12,
        "--limit",
        1,
    ]
    cli("eval", *flags, "--repeats", 2, "--out", tmp_path)
    first, second = (json.loads(path.read_text())["reply"] for path in (tmp_path / "replies").iterdir())
    assert first["text"] == second["text"] != ""
    assert read_run(tmp_path)[0].systems[0].cached_tokens > 300
