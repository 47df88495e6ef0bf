import json
import subprocess
import sys

import openpyxl
import pytest

LETTER = "\ufeffMaria Lopez lives at 12 Mill Lane, Leeds LS1 4AP.\r\nHer PIN is 4821.\r\n"
TABLE = 'id;surname;phone;amount;note\n1;Brown;5551234;12345678;"Paid; ask Peter Olsen"\n2;Lopez;;20;Fine\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "Peter Olsen").mkdir(parents=True)
    (tmp_path / "in" / "maria_lopez_letter.txt").write_bytes(LETTER.encode())
    (tmp_path / "in" / "Peter Olsen" / "customers.csv").write_text(TABLE)
    (tmp_path / "in" / "orders.jsonl").write_text('{"buyer": {"email": "ml@example.com"}, "stars": 2}\n')
    return tmp_path / "in"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_is_masked_with_its_names_and_comes_back_exactly(cli, folder, tmp_path):
    mapping = ["--mapping", tmp_path / "map.json"]
    done = cli("mask", folder, "--out", tmp_path / "masked", *mapping)
    assert done.stderr == "Masked 4 PER, 1 PHONE, 1 ADDRESS, 1 SECRET, 1 EMAIL.\n"
    masked = contents(tmp_path / "masked")
    assert not any(word in str(masked).lower() for word in ("maria", "lopez", "olsen", "brown", "4821", "mill"))
    assert masked["[PER_2]/customers.csv"].decode().splitlines()[:2] == [
        "id;surname;phone;amount;note",
        '1;<PER_1>;<PHONE_1>;12345678;"Paid; ask <PER_2>"',
    ]
    assert json.loads(masked["orders.jsonl"]) == {"buyer": {"email": "<EMAIL_1>"}, "stars": 2}

    cli("mask", tmp_path / "masked", "--out", tmp_path / "twice", *mapping)
    assert contents(tmp_path / "twice") == masked
    cli("unmask", tmp_path / "masked", "--out", tmp_path / "back", *mapping)
    assert contents(tmp_path / "back") == contents(folder)


def test_runs_share_a_mapping_and_a_reply_is_unmasked_from_a_pipe(cli, tmp_path):
    mapping = ["--mapping", str(tmp_path / "map.json")]
    assert cli("mask", "--text", "Maria Lopez called.", *mapping).stdout == "<PER_1> called.\n"
    assert cli("mask", "--text", "Peter Olsen met Maria Lopez.", *mapping).stdout == "<PER_2> met <PER_1>.\n"
    command = [sys.executable, "-m", "tagwright.cli", "unmask", *mapping]
    done = subprocess.run(command, input="PER_2 and <PER_7>", capture_output=True, text=True, check=True)
    assert (done.stdout, "<PER_7>" in done.stderr) == ("Peter Olsen and <PER_7>", True)


def test_no_mapping_is_written_unless_it_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "cannot be unmasked" in cli("mask", "--text", "Maria Lopez called.").stderr
    assert contents(tmp_path) == {}


def test_a_workbook_keeps_its_shape_and_a_document_becomes_text(cli, tmp_path):
    (tmp_path / "in").mkdir()
    book = openpyxl.Workbook()
    for row in (["name", "phone", "stars"], ["Maria Lopez", 2025550143, 2]):
        book.active.append(row)
    book.save(tmp_path / "in" / "book.xlsx")
    (tmp_path / "in" / "page.html").write_text("<p>We met <b>Maria Lopez</b>.</p><p>It rained.</p>")
    cli("mask", tmp_path / "in", "--out", tmp_path / "out")
    rows = list(openpyxl.load_workbook(tmp_path / "out" / "book.xlsx").active.values)
    assert rows == [("name", "phone", "stars"), ("<PER_1>", "<PHONE_1>", 2)]
    assert (tmp_path / "out" / "page.html.txt").read_text() == "We met <PER_1>.\n\nIt rained.\n"


def test_the_review_page_marks_what_would_be_masked(cli):
    page = cli("mask", "--text", "Maria Lopez wrote <script>x</script>.", "--format", "html").stdout
    assert "Maria Lopez <small>PER" in page
    assert "<script>" not in page


def test_terms_come_from_options_and_files(cli, tmp_path):
    (tmp_path / "terms.txt").write_text("Project Heron\n\nblue box\n")
    text = "Albert Einstein hid the blue box."
    done = cli("mask", "--text", text, "--always", f"@{tmp_path / 'terms.txt'}", "--never", "Albert Einstein")
    assert done.stdout == "Albert Einstein hid the <TERM_1>.\n"


def test_a_foreign_file_stops_the_run_before_anything_is_written(cli, folder, tmp_path):
    (folder / "brief.txt").write_text("Ich heiße Hans Müller und wohne in Berlin.")
    assert "In brief.txt" in cli("mask", folder, "--out", tmp_path / "out", fails=True).stderr
    assert not (tmp_path / "out").exists()
    cli("mask", folder, "--out", tmp_path / "out", "--hide-foreign")
    assert (tmp_path / "out" / "brief.txt").read_text() == "<FOREIGN_1>"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["in"], "--out"),
        (["in", "--out", "in/masked"], "inside it"),
        (["in", "--out", "out", "--mapping", "out/map.json"], "Keep it apart"),
        (["in/orders.jsonl", "--mapping", "in/orders.jsonl"], "Keep it apart"),
        (["--text", "Hi", "--mapping", "in/maria_lopez_letter.txt"], "not a mapping"),
    ],
)
def test_nothing_is_overwritten_or_sent_along_by_mistake(cli, folder, monkeypatch, arguments, advice):
    monkeypatch.chdir(folder.parent)
    before = contents(folder)
    assert advice in cli("mask", *arguments, fails=True).stderr
    assert before.items() <= contents(folder).items()
