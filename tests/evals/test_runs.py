import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from tagwright.demos import SAMPLES
from tagwright.evals.report.page import write_report
from tagwright.evals.results import read_run

DATA, EXAMPLES = SAMPLES / "pos-model-labelled.txt", SAMPLES / "pos-examples-model-labelled.txt"
STORED = Path(__file__).parents[1] / "stored" / "format-1"
KEY = "sk-very-secret"


def test_a_rerun_pays_for_nothing_and_keeps_the_first_cost(run, oracle):
    flags = ["--train", EXAMPLES, "--shots", 0, "--shots", 2, "--model", "crf"]
    tagger, *prompts = run(*flags, "--price", "1,2", server=oracle).systems
    assert (tagger["input_tokens"], tagger["cost_usd"] > 0, tagger["tool_tokens_per_1000_words"] > 3000) == (
        0,
        True,
        True,
    )
    for row in prompts:
        assert [row[key] for key in ("accuracy", "in_tagset", "aligned", "input_tokens", "output_tokens")] == [
            1,
            1,
            1,
            800,
            80,
        ]
        assert row["cost_usd"] == pytest.approx(8 * 120e-6)
    again = run(*flags, "--price", "9,9", server=oracle).systems[1]
    assert (len(oracle.seen), again["cost_usd"], again["latency"]) == (
        16,
        prompts[0]["cost_usd"],
        prompts[0]["latency"],
    )


def test_batches_repeats_and_responses(run, http_mock, right_answer):
    def answer(path, body):
        usage = {
            "input_tokens": 9,
            "output_tokens": 5,
            "input_tokens_details": {"cached_tokens": 4},
            "output_tokens_details": {"reasoning_tokens": 3},
        }
        return 200, {
            "output": [{"type": "message", "content": [{"type": "output_text", "text": right_answer(body)}]}],
            "usage": usage,
        }

    server = http_mock(answer)
    (row,) = run("--api", "responses", "--batch", 4, "--repeats", 2, server=server).systems
    assert [each["path"] for each in server.seen] == ["/responses"] * 4
    assert [row[key] for key in ("accuracy", "repeat_agreement", "cached_tokens", "reasoning_tokens", "cost_usd")] == [
        1,
        1,
        16,
        12,
        None,
    ]


def test_missing_usage_is_unknown_and_refused_defaults_are_dropped(run, http_mock, completion, right_answer):
    def answer(path, body):
        if refused := {"temperature": "temperature", "max_tokens": "max_completion_tokens"}.get(
            min(body.keys() & {"temperature", "max_tokens"}, default="")
        ):
            return 400, {"error": {"message": f"Unsupported; see {refused}"}}
        return completion(right_answer(body), usage=False)

    (row,) = run("--price", "1,1", server=http_mock(answer)).systems
    assert (row["accuracy"], row["input_tokens"], row["cost_usd"]) == (1, None, None)


def test_a_wrong_key_or_url_stops_at_once_and_no_key_is_written(run, http_mock, monkeypatch, free_port, tmp_path):
    monkeypatch.setenv("MY_KEY", KEY)
    server = http_mock(lambda path, body: (401, {"error": {"message": f"bad {KEY}"}}))
    error = run("--api-key-env", "MY_KEY", "--concurrency", 1, server=server, fails=True).stderr
    assert ("refused the key" in error, KEY in error, error.count("\n"), len(server.seen)) == (
        True,
        False,
        0,
        1,
    )
    assert "Cannot reach" in run("--llm", "m", "--base-url", f"http://127.0.0.1:{free_port()}/v1", fails=True).stderr
    run(
        "--api-key-env",
        "MY_KEY",
        server=http_mock(lambda path, body: (400, {"error": {"message": f"bad {KEY}"}})),
        fails=True,
    )
    assert not any(KEY in each.read_text() for each in tmp_path.rglob("*.*"))


def test_openais_key_goes_only_to_the_users_own_endpoint(run, oracle, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    run(server=oracle)
    assert "goes only to" in run("--api-key-env", "OPENAI_API_KEY", server=oracle, out="b", fails=True).stderr
    assert {each["key"] for each in oracle.seen} == {"Bearer none"}
    monkeypatch.setenv("OPENAI_BASE_URL", oracle.url)
    run("--llm", "m", out="c")
    assert oracle.seen[-1]["key"] == f"Bearer {KEY}"


def test_dry_run_and_preview_send_nothing_and_max_cost_stops_in_time(run, oracle):
    assert "Estimated cost: $0.0" in run("--dry-run", "--price", "1,1", server=oracle).stdout
    assert "--- user ---\nThey book rooms early ." in run("--preview", server=oracle).stdout
    assert "price of m is unknown" in run("--max-cost", 1, server=oracle, fails=True).stderr
    assert not oracle.seen
    (row,) = run("--price", "0,1000", "--max-cost", 0.12, server=oracle, fails=True).systems
    assert 0 < row["cost_usd"] <= 0.12
    assert row["statuses"]["over_budget"] == 8 - len(oracle.seen) > 0


def test_examples_never_come_from_the_scored_file(run, oracle):
    assert "0 training sentences" in run("--train", DATA, "--shots", 1, "--limit", 1, server=oracle, fails=True).stderr


def test_a_hybrid_sends_only_unsure_sentences(run, oracle):
    tagger, _, hybrid = run("--model", "baseline", "--hybrid", "baseline", "--unsure-below", 0.6, server=oracle).systems
    assert 0 < hybrid["sent_to_llm"] < 1
    assert hybrid["accuracy"] > tagger["accuracy"]
    assert hybrid["input_tokens"] == 800 * hybrid["sent_to_llm"]


def test_predictions_are_mapped_and_unlabelled_types_left_out(run, tmp_path):
    gold, theirs = SAMPLES / "ner-model-labelled.txt", tmp_path / "theirs.txt"
    theirs.write_text(gold.read_text().replace("PER", "PERSON").replace("French/O", "French/B-MISC"))
    (row,) = run("--task", "ner", "--predictions", theirs, "--map", "PERSON=PER", data=gold).systems
    assert (row["f1"], row["left_out"], row["cost_usd"]) == (1, {"MISC": 1}, None)
    assert "no label in common" in run("--task", "xpos", "--model", "crf", fails=True).stderr


def test_a_model_scored_on_its_training_data_is_never_recommended(run, cli, tmp_path):
    cli("train", "--family", "crf", "--train", DATA, "--dev", DATA, "--out", tmp_path / "mine")
    mine, other = run("--model", tmp_path / "mine", "--model", "baseline").systems
    assert mine["accuracy"] > other["accuracy"]
    assert (mine["seen_sentences"], mine["trained_on_corpus"], other["trained_on_corpus"]) == (8, True, None)
    assert list(read_run(tmp_path / "run")[0].datasets[0].recommendation.excluded) == [mine["name"]]


def test_a_suite_and_its_mistakes(cli, tmp_path):
    shutil.copy(DATA, tmp_path / "mine.txt")
    suite = tmp_path / "suite.toml"
    suite.write_text('limit = 3\n[[data]]\npath = "mine.txt"\n[[systems]]\nmodel = "hmm"\n')
    assert "3 sentences" in cli("eval", suite, "--out", tmp_path / "run").stdout
    suite.write_text(suite.read_text() + "shot = 3\n")
    assert "systems.0.shot" in cli("eval", suite, "--out", tmp_path / "run", fails=True).stderr


def test_compare_fails_on_a_real_regression_and_not_on_noise(run, cli, tmp_path):
    for name, (old, new) in {
        "right": ("", ""),
        "slip": ("rooms/NOUN", "rooms/X"),
        "bad": ("/PUNCT", "/X"),
    }.items():
        (tmp_path / "p.txt").write_text(DATA.read_text().replace(old, new))
        run("--predictions", tmp_path / "p.txt", out=name)
    assert "No regression" in cli("compare", tmp_path / "right", tmp_path / "slip").stdout
    assert "regressed" in cli("compare", tmp_path / "right", tmp_path / "bad", fails=True).stderr
    assert "floor" in cli("compare", tmp_path / "right", tmp_path / "slip", "--fail-under", 0.99, fails=True).stderr
    assert "floor" in run("--model", "baseline", "--fail-under", 0.99, fails=True).stderr


def test_a_run_and_a_cache_of_format_1_still_open(cli, tmp_path):
    results, samples = read_run(STORED / "run")
    out = shutil.copytree(STORED / "run", tmp_path / "run")
    cli("eval", STORED / "suite.toml", "--out", out)
    assert [(each.reply, each.tally, each.usage) for each in read_run(out)[1]] == [
        (each.reply, each.tally, each.usage) for each in samples
    ]
    assert results.systems[0].output_tokens > 0
    assert (results.date, results.systems[0].ranked, [each.right for each in samples]) == (None, True, [False, False])


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_stored_run_opens_whole_with_its_approach(cli, tmp_path, version):
    """Never regenerate these. They hold two taggers and a mock LLM that calls every word a noun."""
    folder = Path(__file__).with_name("stored") / version
    stored = json.loads((folder / "results.json").read_text())
    results, samples = read_run(folder)
    opened = json.loads(results.model_dump_json())
    for kept, row in zip(stored["systems"], opened["systems"], strict=True):
        assert kept.items() <= row.items()
    (verdict,) = (dataset["recommendation"] for dataset in opened["datasets"])
    assert verdict == stored["datasets"][0]["recommendation"] | {"approach": "tag"}
    write_report(tmp_path / "report.html", results, samples)
    assert "No regression" in cli("compare", folder, folder.with_name("format-2")).stdout


def test_results_say_when_and_how_they_were_made(run, tmp_path):
    run("--model", "default", "--lang", "hi", "--limit", 1)
    results, _ = read_run(tmp_path / "run")
    assert datetime.fromisoformat(results.date).tzinfo is not None
    assert results.command.startswith("tagwright eval --data samples/pos-model-labelled.txt --out ")
    assert results.datasets[0].default_model == results.systems[0].model != "default"


def test_every_template_is_run(run, oracle, tmp_path):
    flags = []
    for name in ("terse", "kind"):
        (tmp_path / f"{name}.jinja").write_text(f"Be {name}.")
        flags += ["--template", tmp_path / f"{name}.jinja"]
    assert [row["name"] for row in run(*flags, server=oracle).systems] == ["m 0-shot terse", "m 0-shot kind"]
    assert {each["body"]["messages"][0]["content"] for each in oracle.seen} == {"Be terse.", "Be kind."}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--examples", "nearest"], "no effect without --shots"),
        (["--unsure-below", 0.5], "no effect without --hybrid"),
        (["--map", "A=B", "--map", "A=C"], "both B and C"),
        (["--type", "A=one", "--type", "A=two"], "given twice"),
        (["--type", "DRUG"], "gives no meaning"),
        (["--type", "MY DRUG=a drug"], "cannot name a type"),
        (["--batch", 2, "--batch", 3], "takes one value"),
        (["--folds", 9], "cannot fill 9 folds"),
    ],
)
def test_no_option_is_dropped_in_silence(run, oracle, flags, message):
    assert message in run(*flags, server=oracle, fails=True).stderr
    assert not oracle.seen
