import csv
import io

import tagwright
from tagwright.io.passage import Passage
from tagwright.io.writers import FORMATS
from tagwright.tagging.corpus import read_corpus

TEXT = "=We paid $15 million on 3 May 2024.\n\nNothing else happened."


def tagged():
    return tagwright.load("crf", "ner").tag(TEXT, labels=["MONEY", "DATE"])


def test_a_row_for_each_entity():
    passage = Passage(TEXT, row=2, id="r2", offset=100, kept={"label": "good"})
    written = FORMATS["entities"].heading(["label"]) + FORMATS["entities"].write(tagged(), passage)
    rows = list(csv.DictReader(io.StringIO(written)))
    assert [(row["doc"], row["text"], row["label"], row["start"], row["value"]) for row in rows] == [
        ("r2", "$15 million", "MONEY", "109", "15000000 USD"),
        ("r2", "3 May 2024", "DATE", "124", "2024-05-03"),
    ]
    assert {(row["sentence"], row["kept_label"]) for row in rows} == {("'=We paid $15 million on 3 May 2024.", "good")}


def test_the_text_format_reads_back_as_labels(tmp_path):
    (tmp_path / "a.txt").write_text(FORMATS["text"].write(tagged(), Passage(TEXT, "a.csv", 2)), "utf-8")
    first, second = read_corpus(tmp_path / "a.txt", "ner")
    assert [first.record, second.record] == TEXT.split("\n\n")
    assert [tag for tag in first.tags if tag.startswith("B-")] == ["B-MONEY", "B-DATE"]
    assert [first.record[start:end] for start, end in first.offsets] == first.words
