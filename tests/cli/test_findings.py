import csv
import io
import json

import pytest


@pytest.fixture
def ask(cli, tmp_path):
    (tmp_path / "a.txt").write_text("We met Anna Berg in Paris.\nThen Berg said that the old hotels were clean.")
    (tmp_path / "b.csv").write_text("id,text,date\n7,Anna Berg said that she paid $5 for an old hotel.,May\n")
    return lambda *flags, **how: cli("tag", tmp_path, "--model", "crf", *flags, **how)


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_counts_gather_variants_and_give_places(ask):
    (anna,) = records(ask("--counts", "--label", "person", "--keep-column", "date", "--format", "jsonl"))
    assert (anna["text"], anna["count"], anna["documents"]) == ("Anna Berg", 3, 2)
    assert anna["variants"] == ["Anna Berg", "Berg"]
    assert anna["places"][-1] == {"file": "b.csv", "row": 1, "id": "7", "start": 0, "end": 9, "kept": {"date": "May"}}
    assert ask("--counts", "--limit", "1").stdout.startswith("The first 1 of 2\n")


def test_near_gives_a_sentence_as_evidence(ask):
    (row,) = csv.DictReader(io.StringIO(ask("--near", "Berg", "--label", "MONEY", "--format", "csv").stdout))
    assert (row["value"], row["evidence"]) == ("5 USD", "Anna Berg said that she paid $5 for an old hotel.")


def test_patterns_take_entity_types_and_lemmas(ask):
    said = records(ask("--pattern", 'PER "said"', "--format", "jsonl"))
    assert {each["text"] for each in said} == {"Berg said", "Anna Berg said"}
    (hotel,) = records(ask("--pattern", "ADJ NOUN", "--lemmas", "--format", "jsonl"))
    assert (hotel["text"], hotel["count"], hotel["places"][0]["row"]) == ("old hotel", 2, 2)


def test_describe_gives_each_description_a_place(ask):
    assert "clean x1 (a.txt row 2)" in ask("--describe").stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--near", "Zorro"], "No entity is called 'Zorro'"),
        (["--counts", "--pattern", "NOUN"], "--pattern cannot be used"),
        (["--counts", "--format", "conllu"], "--format conllu cannot be used"),
        (["--counts", "--task", "upos"], "task ner"),
        (["--limit", "3"], "--counts"),
    ],
)
def test_refusals(ask, flags, message):
    assert message in ask(*flags, fails=True).stderr
