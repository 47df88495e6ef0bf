import csv
import io
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import conllu
import pytest

ROWS = 'ID,Text\na7,"Anna Berg left. =SUM(1) <b>"\nb8,राम घर गया।\nc9,\n'


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS, encoding="utf-8")
    return tmp_path / "rows.csv"


def test_jsonl_keeps_ids_and_flags_a_foreign_row(cli, rows):
    done = cli("tag", rows, "--task", "ner", "--model", "crf", "--format", "jsonl")
    first, *_, last = map(json.loads, done.stdout.splitlines())
    assert (first["doc"], first["starts"][:2], first["entities"]) == (
        "a7",
        [0, 5],
        [{"text": "Anna Berg", "label": "PER", "start": 0, "end": 9}],
    )
    assert (last["doc"], last["unknown_script"]) == ("b8", "Devanagari")
    assert "1 row(s) had no text" in done.stderr


def test_the_other_formats_read_back_and_keep_text_inert(cli, rows):
    def output(form):
        return cli("tag", rows, "--model", "crf", "--format", form).stdout

    sentence = conllu.parse(output("conllu"))[0]
    assert (sentence.metadata["newdoc id"], sentence[2]["upos"], sentence[2]["misc"]["SpaceAfter"]) == (
        "a7",
        "VERB",
        "No",
    )
    assert "'=" in [row["word"] for row in csv.DictReader(io.StringIO(output("csv")))]
    assert "<b>" not in output("html").partition("</main>")[0]
    assert "left/\x1b[" in output("colour")
    assert output("text").startswith("a7\tAnna/PROPN Berg/PROPN")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "राम घर गया।"], "lang hi"),
        (["absent.txt"], "--text"),
        (["--text", "a", "--format", "xml"], "jsonl"),
        (["--text", "", "--model", "x"], "Unknown model"),
    ],
)
def test_refusals(cli, arguments, message):
    done = cli("tag", *arguments, fails=True)
    assert (done.stdout, message in done.stderr) == ("", True)


def test_the_input_is_never_overwritten(cli, rows):
    assert "is the input" in cli("tag", rows, "--out", rows, fails=True).stderr
    assert rows.read_text(encoding="utf-8") == ROWS


def test_standard_input_and_two_jobs_give_offsets_into_the_whole_text(cli, tmp_path):
    text = "".join(f"Room {number} is café clean.\r\n\r\n" for number in range(15_000))
    (tmp_path / "a.txt").write_bytes(text.encode())
    flags = ["--model", "crf", "--format", "jsonl"]
    piped = subprocess.run(
        [sys.executable, "-P", "-m", "tagwright.cli", "tag", "-", "--jobs", "2", *flags],
        input=text.encode(),
        capture_output=True,
    )
    assert piped.stdout.decode() == cli("tag", tmp_path / "a.txt", *flags).stdout
    last = json.loads(piped.stdout.splitlines()[-1])
    assert text[last["starts"][1] : last["ends"][1]] == "14999"


def test_viterbi_prints_the_grid_and_draws_it(cli, tmp_path):
    problem = {
        "observations": ["<x>", "<x>"],
        "start": {"A": 1},
        "transitions": {"A": {"B": 0.5}},
        "emissions": {"A": {"<x>": 1}, "B": {"<x>": 0.5}},
    }
    (tmp_path / "p.json").write_text(json.dumps(problem, indent=1))
    assert "*0.25 <A" in cli("viterbi", tmp_path / "p.json", "--svg", tmp_path / "p.svg").stdout
    assert {"<x>", "0.25"} <= set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())


@pytest.mark.parametrize("target", [".", "p.json"])
def test_viterbi_draws_on_no_folder_and_no_input(cli, tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.json").write_text("{}")
    assert f"--svg {target} is " in cli("viterbi", "p.json", "--svg", target, fails=True).stderr


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "my a.csv").write_text(
        'id,text,date\n"x \x1b[2J",Anna left. She ran.,May\n"x \x1b[2J",Hi\x9b there.,=1\n'
    )
    (folder / "b.jsonl").write_text('{"id": "y\\u009b", "note": "Omar left."}\n')
    (folder / "c.csv").write_text("x,y\n1,2\n")
    (folder / "d.html").write_text("<h1>One</h1><p>Two")
    return folder


def test_every_format_gives_the_file_and_kept_columns_and_no_escape(cli, folder):
    def output(form):
        flags = ["--column", "text", "--column", "note", "--keep-column", "date", "--format", form]
        done = cli("tag", folder, "--model", "crf", *flags, fails=True)  # c.csv has neither column
        assert "c.csv has no column 'text' or 'note'" in done.stderr
        assert not {"\x1b", "\x9b"} & set(done.stdout)
        assert all(part in done.stdout for part in ("my a.csv", "b.jsonl", "d.html", "May"))
        return done.stdout

    last = json.loads(output("jsonl").splitlines()[-1])
    assert (last["doc"], last["file"], last["row"], last["kept"]) == ("x \x1b[2J", "my a.csv", 2, {"date": "=1"})
    first, *_, last = csv.DictReader(io.StringIO(output("csv")))
    assert (first["file"], first["date"], last["doc"], last["date"]) == ("b.jsonl", "", "x  [2J", "'=1")
    sentences = conllu.parse(output("conllu"))
    ids = [sentence.metadata["sent_id"] for sentence in sentences]
    assert len(set(ids)) == len(ids) == 6
    assert not {" ", "/"} & set("".join(ids))
    assert sum("newdoc id" in sentence.metadata for sentence in sentences) == 4
    assert output("html").count("<h2>") == 4
    assert "x [2J (my a.csv, column text, date=May)\tAnna/PROPN" in output("text")


def test_a_table_that_fails_midway_fails_the_run_but_not_the_other_files(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,One\n2,Two, three\n")
    (tmp_path / "b.txt").write_text("Four")
    done = cli("tag", tmp_path, "--model", "crf", fails=True)
    assert "Four/" in done.stdout
    assert "a.csv, line 3" in done.stderr


def test_labels_choose_the_entities_of_every_format(cli):
    def output(*flags):
        return cli("tag", "--text", "Anna Berg paid $15 million in Paris.", "--model", "crf", *flags).stdout

    flags = ["--label", "money", "--label", "person"]
    assert output(*flags) == "[Anna Berg](PER) paid [$15 million](MONEY){15000000 USD} in Paris.\n"
    record = json.loads(output(*flags, "--format", "jsonl"))
    assert [entity.get("value") for entity in record["entities"]] == [None, "15000000 USD"]
    assert record["tags"] == ["B-PER", "I-PER", "O", "B-MONEY", "I-MONEY", "I-MONEY", "O", "O", "O"]
    assert conllu.parse(output(*flags, "--format", "conllu"))[0][3]["misc"]["Value"] == "15000000 USD"
    assert "[Paris](LOC)" in output("--label", "all")
    assert re.match(r"\[Anna Berg\]\(PER\)\([01]\.\d\d\) paid", output("--task", "ner", "--confidence"))


GERMAN = "Die Regierung hat gestern noch nicht entschieden, ob sie das neue Gesetz ändern will."


def test_another_language_is_flagged_among_english_and_refused_alone(cli, tmp_path):
    (tmp_path / "a.csv").write_text(f'text\nWe left.\n"{GERMAN}"\n', encoding="utf-8")
    for form, flag in {
        "jsonl": '"other_language":"de"',
        "conllu": "# other_language = de",
        "csv": ",de,",
        "text": "(language de,",
    }.items():
        done = cli("tag", tmp_path / "a.csv", "--model", "crf", "--format", form)
        assert flag in done.stdout
        assert "1 sentence(s) are flagged. The text is in German" in done.stderr
    (tmp_path / "b.html").write_text(f"<h1>Bericht</h1><p>{GERMAN}", encoding="utf-8")
    for flags in ([], ["--counts"]):
        done = cli("tag", tmp_path / "b.html", "--model", "crf", *flags, fails=True)
        assert (done.stdout, "in German" in done.stderr) == ("", True)


def test_lemmas_are_in_each_format_that_has_a_place_for_them(cli):
    def run(form, **how):
        return cli("tag", "--text", "The batteries died.", "--model", "crf", "--lemmas", "--format", form, **how)

    lemmas = ["the", "battery", "die", "."]
    assert json.loads(run("jsonl").stdout)["lemmas"] == lemmas
    assert [word["lemma"] for word in conllu.parse(run("conllu").stdout)[0]] == lemmas
    assert [row["lemma"] for row in csv.DictReader(io.StringIO(run("csv").stdout))] == lemmas
    assert "batteries/NOUN/battery" in run("text").stdout
    assert "no place for lemmas" in run("html", fails=True).stderr


def test_a_word_that_a_line_end_divides_is_one_valid_conllu_word(cli):
    (sentence,) = conllu.parse(
        cli("tag", "--text", "We saw Aus-\ntralia.", "--model", "crf", "--format", "conllu").stdout
    )
    assert (sentence[2]["form"], sentence.metadata["text"]) == ("Australia", "We saw Australia.")


def test_a_table_can_come_on_standard_input():
    command = [sys.executable, "-P", "-m", "tagwright.cli", "tag", "--model=crf", "--stdin-format=tsv"]
    assert subprocess.check_output(command, input=b'id\ttext\n7\t"Go" now\n').startswith(b'7\t"/PUNCT Go/')


def test_explain_and_models(cli):
    assert 'P("book" | VERB)' in cli("explain", "--text", "I can book it.", "--word", "book", "--model", "hmm").stdout
    assert "(default)" in cli("models").stdout
    assert json.loads(cli("models", "show", "crf", "--lang", "te").stdout)["scripts"] == ["Telugu"]
