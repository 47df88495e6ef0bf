import json

import pytest

from tagwright.errors import TagwrightError
from tagwright.io.corpus import is_labelled
from tagwright.tagging.corpus import read_corpus

TEXT = "😀 Anna Berg left Graz"
TAGGED = ["😀/O Anna/B-PER Berg/I-PER left/O Graz/B-LOC"]
SPANS = [[2, 11, "PER"], [17, 21, "LOC"]]
IN_UTF16 = [
    {"start": 3, "end": 12, "text": "Anna Berg", "labels": ["PER"]},
    {"start": 18, "end": 22, "text": "Graz", "labels": ["LOC"]},
]
RESULTS = [{"type": "labels", "value": span} for span in IN_UTF16] + [{"type": "choices", "value": {}}]


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def read(tmp_path):
    def run(name, content, task="ner", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        sentences = read_corpus(tmp_path / name, task, report=run.notes.append, **options)
        assert is_labelled(tmp_path / name)
        return [" ".join(map("/".join, zip(each.words, each.tags, strict=True))) for each in sentences]

    run.notes = []
    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", 'word lemma pos\nDogs dog NOUN\n" " PUNCT\n\nRun run VERB\n'),
        ("a.tsv", 'Dogs\tdog\tNOUN\n"\t"\tPUNCT\n\nRun\trun\tVERB\n'),
        ("a.tsv", 'tag\tword\nNOUN\tDogs\nPUNCT\t"\n\nVERB\tRun\n'),
        ("a.tsv", 'NOUN\tDogs\nPUNCT\t"\n\nVERB\tRun\n'),
        ("a.tsv", 'sent_id\tToken\tNER\tUPOS\tnote\n7\tDogs\tO\tNOUN\tsure\n7\t"\tO\tPUNCT\n8\tRun\tO\tVERB\n'),
        ("a.tsv", '1\tDogs\tNOUN\n1\t"\tPUNCT\n2\tRun\tVERB\n'),
        ("a.tsv", '1\tDogs\tNOUN\n2\t"\tPUNCT\n1\tRun\tVERB\n'),
        ("a.tsv", 'Dogs\tNOUN\n""""\tPUNCT\n\t\nRun\tVERB\n'),
        ("a.tsv", '"word"\t"tag"\n"Dogs"\t"NOUN"\n""""\t"PUNCT"\n""\t""\n"Run"\t"VERB"\n'),
        ("a.csv", 'Sentence #,Word,POS,Tag\nSentence: 1,Dogs,NOUN,O\n,"""",PUNCT,O\nSentence: 2,Run,VERB,O\n'),
        ("a.csv", 'Our labels;\nword;tag\nDogs;NOUN\n"""";PUNCT\n;\nRun;VERB\n'),
        ("a.tsv", 'Dogs\tB-NOUN\n"\tB-PUNCT\n\nRun\tB-VERB\n'),
    ],
)
def test_columns_are_found_by_their_names_or_their_contents(read, name, content):
    assert read(name, content, "upos") == ['Dogs/NOUN "/PUNCT', "Run/VERB"]


def test_quotes_that_no_spreadsheet_wrote_stay(read):
    assert read("a.tsv", '"Hi"\tX\nhe\tPRON\nsaid\tVERB\n', "upos") == ['"Hi"/X he/PRON said/VERB']


def test_the_apostrophes_that_guard_formulas_come_off(read):
    assert read("a.tsv", "# formulas = escaped\n'=\tSYM\n's\tPART\n''-\tX\n", "upos") == ["=/SYM 's/PART '-/X"]


@pytest.mark.parametrize(
    ("tags", "label"),
    [
        ("b-per i-per o", "PER"),
        ("B_PER I_PER O", "PER"),
        ("B-PER i-per 0", "PER"),
        ("B-person i-person O", "person"),
        ("B I O", "ENTITY"),
    ],
)
def test_entity_tags_however_spelt(read, tags, label):
    content = "".join(f"{word}\t{tag}\n" for word, tag in zip(["Anna", "Berg", "left"], tags.split(), strict=True))
    assert read("a.tsv", content) == [f"Anna/B-{label} Berg/I-{label} left/O"]


def test_tags_as_written_keep_their_faults(read):
    assert read("a.tsv", "a\tO\nb\ti-per\n", as_written=True) == ["a/O b/I-PER"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("studio.json", json.dumps([{"data": {"body": TEXT}, "annotations": [{"result": RESULTS}]}], indent=1)),
        ("studio-min.json", json.dumps([{"body": TEXT, "id": 1, "names": IN_UTF16, "annotation_id": 4}])),
        ("doccano.jsonl", jsonl({"id": 1, "text": TEXT, "label": SPANS, "Comments": []})),
        ("doccano-1.4.jsonl", jsonl({"id": 1, "data": TEXT, "label": SPANS})),
        (
            "doccano-relations.jsonl",
            jsonl({"text": TEXT, "entities": [{"label": c, "start_offset": a, "end_offset": b} for a, b, c in SPANS]}),
        ),
        ("unquoted-utf16.jsonl", jsonl({"text": TEXT, "label": [[3, 12, "PER"], [18, 22, "LOC"]]})),
        ("spacy.json", json.dumps([[TEXT, {"entities": SPANS}]])),
        ("spacy.jsonl", jsonl([TEXT, {"entities": SPANS}], ["", {"entities": []}])),
        ("numbers.jsonl", jsonl({"tokens": TEXT.split(), "ner_tags": [0, 1, 2, 0, 3], "pos_tags": [5] * 5})),
    ],
)
def test_each_tools_export_gives_the_same_sentence(read, name, content):
    assert read(name, content, tag_names=["O", "B-PER", "I-PER", "B-LOC"]) == TAGGED
    assert read.notes == []


def test_numbered_tags_take_their_names_from_the_data_sets_own_file(read, tmp_path):
    info = {"features": {"ner_tags": {"feature": {"names": ["O", "B-LOC"], "_type": "ClassLabel"}}}}
    (tmp_path / "dataset_info.json").write_text(json.dumps(info))
    assert read("a.jsonl", jsonl({"tokens": ["in", "Graz"], "ner_tags": [0, 1]})) == ["in/O Graz/B-LOC"]


def test_only_prodigys_accepted_rows_are_gold_and_its_tokens_are_the_words(read):
    tokens = [{"text": word, "id": number} for number, word in enumerate(["Min-jun", "\n", "can't"])]
    accepted = {"text": "Min-jun\ncan't", "tokens": tokens, "spans": [{"start": 0, "end": 7, "label": "PER"}]}
    rows = [accepted | {"answer": answer} for answer in ("accept", "reject", "ignore")]
    assert read("a.jsonl", jsonl(*rows, {"text": "Hi", "answer": "accept"})) == ["Min-jun/B-PER can't/O", "Hi/O"]
    (note,) = read.notes
    assert note.endswith("left out 2 record(s) that were rejected or ignored (line 2, line 3).")


def test_label_studios_skipped_tasks_and_predictions_are_no_labels(read):
    tasks = [
        {"data": {"text": TEXT}, "annotations": [{"result": RESULTS, "ground_truth": True}, {"result": []}]},
        {"data": {"text": TEXT}, "annotations": [{"result": [], "was_cancelled": True}]},
        {"data": {"text": TEXT}, "annotations": [], "predictions": [{"result": RESULTS}]},
    ]
    assert read("a.json", json.dumps(tasks)) == TAGGED
    assert "left out 2 record(s)" in read.notes[0]


def test_a_span_splits_a_word_and_the_longer_of_two_stays(read):
    records = [
        {"text": "Off to #Graz", "spans": [[8, 12, "LOC"]]},
        {"text": "Bank of Acme Inc. fell", "spans": [[8, 12, "LOC"], [0, 16, "ORG"], [0, 16, "ORG"]]},
    ]
    assert read("a.jsonl", jsonl(*records)) == [
        "Off/O to/O #/O Graz/B-LOC",
        "Bank/B-ORG of/I-ORG Acme/I-ORG Inc./I-ORG fell/O",
    ]
    assert [note.partition(": ")[2] for note in read.notes] == [
        "dropped 1 span(s) that overlap a longer one (line 2).",
        "split 1 word(s) at the edge of a span (line 1).",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", jsonl({"text": "Al met Bo", "spans": [[0, 2, "PER", "Bo"]]}), "line 1.*holds 'Al', not 'Bo'"),
        ("a.jsonl", jsonl({"text": "Al", "spans": [[0, 9, "PER"]]}), "passes the end"),
        ("a.jsonl", jsonl({"tokens": ["a", "b"], "ner_tags": [0, 1]}), "Hugging Face.*--tag-names"),
        ("a.tsv", "a\tLABEL_0\nb\tLABEL_1\n", "numbers for tags"),
        ("a.tsv", "a\tB-NOUN\nb\tB-VERB\n", "parts of speech"),
        ("a.tsv", "word\tlemma\tpos\nDogs\tdog\tNOUN\n", "none is for the task ner"),
        (
            "a.jsonl",
            jsonl({"text": "Al", "annotations": [{"label": 2, "start_offset": 0, "end_offset": 2}]}),
            "doccano",
        ),
        ("a.json", json.dumps([{"id": 0, "paragraphs": []}]), "spaCy 2"),
        ("a.json", '[\n{"text": "a",}\n]', "line 2: not JSON"),
        ("a.jsonl", jsonl({"body": "Al"}), r"fields \['body'\]"),
        ("a.tsv", "#FORMAT=WebAnno TSV 3.3\n", "WebAnno"),
        ("a.txt", 'TRAIN_DATA = [("Al", {})]', "Python"),
        ("a.tsv", "word\ttag\n\tO\n\tB-PER\n", "line 2.*word is missing"),
        ("a.ann", "T1\tPER 0 2\tAl\n", "brat"),
        ("a.spacy", "", "DocBin"),
        ("a.csv", "Al,B-PER\n", "header"),
    ],
)
def test_what_cannot_be_read_is_named(read, name, content, message):
    with pytest.raises(TagwrightError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "We met in Graz.\nIt was and/or is fun.\n"),
        ("a.csv", "id,text,label\n1,We met in Graz,good\n"),
        ("a.tsv", "id\ttext\n1\tWe met in Graz\n"),
        ("a.jsonl", jsonl({"text": "We met", "label": "good", "labels": ["travel"]})),
        ("a.pdf", ""),
    ],
)
def test_plain_text_is_not_taken_for_a_labelled_file(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert not is_labelled(tmp_path / name)


TWO_SENTENCES = ["Anna/B-PER Berg/I-PER left/O", "Oslo/B-ORG University/I-ORG"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.tsv",
            "#\ta source\n1\tAnna\tB-PER\tO\n2\tBerg\tI-PER\tO\n3\tleft\tO\tO\n\n"
            "1\tOslo\tB-ORG\tB-LOC\n2\tUniversity\tI-ORG\tO\n",
        ),
        ("a.tsv", "Anna\tO\tB-PER\nBerg\tO\tI-PER\nleft\tO\tO\n\nOslo\tB-LOC\tB-ORG\nUniversity\tO\tI-ORG\n"),
        ("a.txt", "Anna B-NP B-PER\nBerg I-NP I-PER\nleft B-VP O\n\nOslo B-NP B-ORG\nUniversity I-NP I-ORG\n"),
        ("a.csv", "sentence,word,tag\n1,Anna,B-PER\n\n1,Berg,I-PER\n1,left,O\n2,Oslo,B-ORG\n,,\n2,University,I-ORG\n"),
        ("a.csv", "sentence,word,tag\n1,Anna,B-PER\n\n,Berg,I-PER\n,left,O\n\n2,Oslo,B-ORG\n,University,I-ORG\n"),
        ("a.csv", "n,word,tag\n1,Anna,B-PER\n\n2,Berg,I-PER\n3,left,O\n1,Oslo,B-ORG\n2,University,I-ORG\n"),
        ("a.csv", "word,tag\nAnna,B-PER\nBerg,I-PER\nleft,O\n\nOslo,B-ORG\nUniversity,I-ORG\n".replace("\n", "\r\r\n")),
    ],
    ids=["outer first", "outer last", "chunks", "blank rows", "named once", "numbered", "double spaced"],
)
def test_nested_columns_and_blank_rows(read, name, content):
    assert read(name, content) == TWO_SENTENCES


def test_inline_markup_is_read_as_tag_writes_it(read, tmp_path):
    content = (
        "a.pdf (page 1)\t[Anna Berg](PER)(0.98) paid [$15](MONEY)(1.00){15 USD}\n"
        "a.pdf (page 2)\t(de) [[Acme [UK] Ltd](ORG)] left\n"
        "b.txt\t(Greek script, unknown to the model: these tags are guesses) No [link](a.html)\n"
    )
    assert [each.split()[:4] for each in read("a.txt", content)[:2]] == [
        ["Anna/B-PER", "Berg/I-PER", "paid/O", "$/B-MONEY"],
        ["[/O", "Acme/B-ORG", "[/I-ORG", "UK/I-ORG"],
    ]
    assert sorted({(each.document, each.record) for each in read_corpus(tmp_path / "a.txt", "ner")}) == [
        ("a.pdf", "Anna Berg paid $15"),
        ("a.pdf", "[Acme [UK] Ltd] left"),
        ("b.txt", "No [link](a.html)"),
    ]


@pytest.mark.parametrize("line", ["[[Oslo](LOC) University](ORG)", "Oslo](LOC)", "[Oslo](LOC is far"])
def test_broken_markup_is_refused_with_its_line(read, line):
    with pytest.raises(TagwrightError, match=r"line 2.*closes no entity"):
        read("a.txt", f"[Anna](PER) left\n{line}\n")


def test_parts_of_speech_are_read_as_tag_writes_them(read):
    assert read("a.txt", "r1\tDogs/NOUN/dog(0.99) and/or/CCONJ/and/or(0.70)\n", "upos") == ["Dogs/NOUN and/or/CCONJ"]


def test_prodigy_s_answers_on_one_span_label_no_sentence(read):
    row = {"text": TEXT, "answer": "accept", "_input_hash": 7}
    taught = [row | {"_view_id": "ner", "spans": [span]} for span in SPANS]
    passes = [row | {"_view_id": "ner_manual", "spans": [span]} for span in SPANS]
    assert read("a.jsonl", jsonl(*taught, *passes)) == TAGGED
    with pytest.raises(TagwrightError, match="silver-to-gold"):
        read("a.jsonl", jsonl(*taught))


def test_of_label_studio_s_rows_for_one_task_the_last_counts(read):
    rows = [{"id": 1, "annotation_id": count, "text": TEXT, "label": IN_UTF16[:count]} for count in (1, 2)]
    assert read("a.json", json.dumps(rows)) == TAGGED
    assert "merged 1 record(s)" in read.notes[0]


def test_doccano_s_unvisited_documents_are_left_out(read):
    empty = {"id": 1, "text": "Fine", "label": []}
    assert read("a.jsonl", jsonl(empty, {"id": 2, "text": TEXT, "label": SPANS}, empty, empty)) == ["Fine/O", *TAGGED]
    assert "the last 2 record(s)" in read.notes[0]
    assert "only approved ones" in read.notes[1]
