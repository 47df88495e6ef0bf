"""A team's own function, or their own prompt and parser."""

import json
import re
import sys

import pytest

from tagwright.errors import TagwrightError
from tagwright.evals.api import RunFailed, evaluate
from tagwright.evals.report.page import write_report
from tagwright.evals.results import read_run

NAMES = {"Anna Berg": "PER", "Oslo": "LOC", "Acme Inc.": "ORG", "Bo": "PER"}
TEXTS = [
    "Hi!  Anna Berg doesn't live in Oslo.\nShe joined Acme Inc. (again).",
    "Nothing {{ here }}, \\1 really.",
    "😀 Bo's Oslo-based.",
]
CODE = """
import json, re
from helper import NAMES

def find(text):
    return [(*found.span(), label) for name, label in NAMES.items() for found in re.finditer(re.escape(name), text)]

def read(reply):
    return [(each["n"], each["t"]) for each in json.loads(reply)]
"""
TEMPLATE = ' Reply like {"a": {{"n": 1}}} {% raw {# x\n\n<<{{ text }}>>\n'


def find(text):
    return [(*found.span(), label) for name, label in NAMES.items() for found in re.finditer(re.escape(name), text)]


@pytest.fixture
def gold(tmp_path):
    records = [
        {"text": text, "spans": [dict(zip(("start", "end", "label"), span, strict=True)) for span in find(text)]}
        for text in TEXTS
    ]
    (tmp_path / "gold.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (tmp_path / "ours.py").write_text(CODE)
    (tmp_path / "helper.py").write_text(f"NAMES = {NAMES}")
    (tmp_path / "prompt.txt").write_text(TEMPLATE)
    return tmp_path / "gold.jsonl"


@pytest.fixture
def llm(http_mock, completion):
    def answer(path, body):
        text = body["messages"][-1]["content"]
        found = [{"n": text[start:end], "t": label} for start, end, label in sorted(find(text))]
        return completion(server.change(text, json.dumps(found)))

    server = http_mock(answer)
    server.change = lambda text, reply: reply
    return server


@pytest.fixture
def run_prompt(run, gold, llm, tmp_path):
    own = ["--task", "ner", "--template", tmp_path / "prompt.txt", "--parser", f"{tmp_path}/ours.py:read"]
    return lambda *flags, **options: run(*own, *flags, server=llm, data=gold, **options)


def test_a_function_gets_each_text_once_as_it_was_written(gold):
    seen = []
    (row,) = evaluate(data=gold, task="ner", system=lambda text: seen.append(text) or find(text)).systems
    assert seen == TEXTS
    assert (row.f1, row.kind, row.seconds > 0, row.usd_per_million_words > 0) == (1, "function", True, True)


def test_a_prompt_goes_out_as_written_and_their_parser_reads_the_reply(run_prompt, llm):
    assert "<<Hi!  Anna" in run_prompt("--preview").stdout
    (row,) = run_prompt("--concurrency", 1).systems
    sent = [each["body"]["messages"] for each in llm.seen]
    assert sent == [[{"role": "user", "content": TEMPLATE.replace("{{ text }}", text)}] for text in TEXTS]
    assert (row["f1"], row["aligned"], row["input_tokens"], row["name"]) == (1, 1, 300, "m prompt")


def test_a_sample_of_sentences_still_sends_whole_texts(run_prompt, llm):
    (row,) = run_prompt("--limit", 2).systems
    assert (row["statuses"], row["sentence_accuracy"]) == ({"answered": 2}, 1)
    assert {each["body"]["messages"][0]["content"].partition("<<")[2][:-3] for each in llm.seen} < set(TEXTS)


def test_inventions_and_unknown_labels_are_counted(run_prompt, llm):
    llm.change = lambda text, reply: (
        '[{"n": "Paris", "t": "LOC"}, {"n": "really", "t": "ZORP"}]' if "\\1" in text else reply
    )
    (row,) = run_prompt().systems
    assert (row["stray_tags"], row["invented"], row["aligned"] < 1) == ({"ZORP": 1}, 1 / 7, True)


def test_an_exception_in_a_parser_is_one_failed_item_with_its_cause(run_prompt, llm, tmp_path):
    llm.change = lambda text, reply: "Sorry." if "😀" in text else reply
    done = run_prompt()
    (row,) = done.systems
    assert (row["statuses"]["failed"], row["recall"], row["input_tokens"]) == (1, 3 / 5, 300)
    assert "JSONDecodeError" in done.stdout
    assert "JSONDecodeError" in (tmp_path / "run" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: sys.exit(3), "SystemExit"),
        (lambda: None, "not a list of (start, end, label)"),
        (lambda: [("Bo", "PER")], "which is not (start, end, label)"),
        (lambda: [(0, 999, "PER")], "the span 0-999"),
    ],
)
def test_a_fault_in_a_function_is_one_failed_item(gold, fault, cause):
    (row,) = evaluate(data=gold, task="ner", system=lambda text: fault() if "😀" in text else find(text)).systems
    assert (row.statuses["failed"], row.recall, cause in row.code_error) == (1, 3 / 5, True)
    with pytest.raises(RunFailed, match="failed on every text"):
        evaluate(data=gold, task="ner", system=lambda text: fault())


@pytest.mark.parametrize(
    ("spans", "tally"),
    [
        ([("Acme Inc", "ORG")], (1, 1, 2)),
        ([(" Acme Inc. ", "ORG"), ("Acme Inc.", "ORG")], (1, 1, 2)),
        ([("anna", "PER")], (1, 1, 2)),
        ([("ann", "PER")], (0, 1, 2)),
        ([("Acme", "ORG"), ("Acme Inc.", "ORG"), ("of Acme Inc.", "ORG")], (1, 3, 2)),
        ([("@anna's of Acme", "MISC"), ("@anna's", "PER")], (1, 1, 2)),
    ],
)
def test_spans_off_our_word_boundaries_are_scored_fairly(tmp_path, spans, tally):
    (tmp_path / "gold.txt").write_text("@anna's/B-PER of/O Acme/B-ORG Inc./I-ORG left/O\n")

    def system(text):
        return [(text.index(words), text.index(words) + len(words), label) for words, label in spans]

    (row,) = evaluate(data=tmp_path / "gold.txt", task="ner", system=system, out=tmp_path).systems
    assert (read_run(tmp_path)[1][0].tally, row.precision) == (tally, tally[0] / tally[1])


def test_parts_of_speech_are_scored_on_the_files_own_text(tmp_path):
    rows = ["1\tI\t_\tPRON", "2-3\tdon't\t_\t_", "2\tdo\t_\tAUX", "3\tn't\t_\tPART", "4\t.\t_\tPUNCT"]
    (tmp_path / "gold.conllu").write_text("# text = I don't.\n" + "".join(row + "\t_" * 6 + "\n" for row in rows))
    theirs = {"I don't.": [(0, 1, "PRON"), (2, 7, "AUX"), (7, 8, "PUNCT")]}
    assert evaluate(data=tmp_path / "gold.conllu", system=theirs.get).systems[0].accuracy == 3 / 4


def test_a_suite_loads_code_and_a_stored_run_does_not(cli, gold, llm, tmp_path):
    (tmp_path / "suite.toml").write_text(
        '[[data]]\npath = "gold.jsonl"\ntask = "ner"\n[[systems]]\nsystem = "ours.py:find"\n'
        f'[[systems]]\nllm = "m"\nbase_url = "{llm.url}"\ntemplate = "prompt.txt"\nparser = "ours.py:read"\n'
    )
    cli("eval", tmp_path / "suite.toml", "--out", tmp_path / "run")
    (tmp_path / "ours.py").write_text("raise RuntimeError('loaded')")
    assert "ours.py:find" in cli("compare", tmp_path / "run", tmp_path / "run").stdout
    results, samples = read_run(tmp_path / "run")
    write_report(tmp_path / "again.html", results, samples)
    assert [row.f1 for row in results.systems] == [1, 1]
    assert "RuntimeError: loaded" in cli("eval", tmp_path / "suite.toml", "--out", tmp_path / "b", fails=True).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"system": "ours.py"}, "names no function"),
        ({"system": "absent.py:find"}, "There is no file"),
        ({"system": "ours.py:absent"}, "has no function absent"),
        ({"parser": "ours.py:read"}, "no effect without --llm"),
        ({"llm": "m", "parser": "ours.py:read"}, "a parser needs"),
        ({"llm": "m", "parser": str.split, "template": "helper.py", "base_url": "URL"}, "has no {{ text }}"),
        ({"llm": "m", "parser": str.split, "template": "prompt.txt", "shots": 2}, "takes no shots"),
        ({"modle": "crf"}, "Unknown option 'modle'"),
    ],
)
def test_mistakes_are_named_before_anything_is_sent(gold, llm, monkeypatch, tmp_path, options, message):
    monkeypatch.chdir(tmp_path)
    options = {name: llm.url if value == "URL" else value for name, value in options.items()}
    with pytest.raises(TagwrightError, match=re.escape(message)):
        evaluate(data=gold, task="ner", **options)
    assert not llm.seen


def test_python_and_the_command_give_the_same_scores(run, gold, llm, tmp_path):
    flags = ["--type", "PER=a person", "--map", "LOC=O", "--model", "crf", "--system", f"{tmp_path}/ours.py:find"]
    by_command = run(
        *flags,
        "--template",
        tmp_path / "prompt.txt",
        "--parser",
        f"{tmp_path}/ours.py:read",
        "--price",
        "1,2",
        server=llm,
        data=gold,
    ).systems
    options = {"type": {"PER": "a person"}, "map": {"LOC": "O"}, "model": "crf", "system": find, "price": (1, 2)}
    options |= {"llm": "m", "base_url": llm.url, "template": tmp_path / "prompt.txt"}
    options["parser"] = lambda reply: [tuple(each.values()) for each in json.loads(reply)]
    (plan,) = evaluate(data=gold, dry_run=True, **options)
    assert plan.estimate.requests == 3
    rows = evaluate(data=gold, **options).systems
    assert [(row.f1, list(row.interval)) for row in rows] == [(row["f1"], row["interval"]) for row in by_command]
