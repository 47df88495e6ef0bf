import gzip
import hashlib
import io
import json
import zipfile
from pathlib import Path

import pytest

from tagwright.errors import TagwrightError
from tagwright.io.corpus import pull
from tagwright.io.corpus.sources import Source, locate, sources
from tagwright.tagging.corpus import read_corpus

WORDS = [["Anna", "Berg", "#", "Rome"], ["Hi"]]
TAGS = [["B-PER", "I-PER", "O", "B-LOC"], ["O"]]
FILES = {
    "iob2.tsv": "Anna\tB-PER\nBerg\tI-PER\n#\tO\nRome\tB-LOC\n\nHi\tO\n",
    "io.conll": "-DOCSTART- -X- O\n\nAnna NNP I-PER\nBerg NNP I-PER\n# SYM O\nRome NNP I-LOC\n\nHi UH O\n",
    "bioes.txt": "Word  Tag\nAnna  B-PER\nBerg  E-PER\n#  O\nRome  S-LOC\n \nHi  O \n",
    "numbered.iob2": "# text = x\n1\tAnna\tB-PER\t-\n2\tBerg\tI-PER\t-\n3\t#\tO\t-\n"
    "4\tRome\tB-LOC\tann\n\n1\tHi\tO\t-\n",
    "slashes.txt": "Anna/B-PER Berg/I-PER #/O Rome/B-LOC\nHi/O\n",
    "words.jsonl": "".join(json.dumps({"tokens": a, "tags": b}) + "\n" for a, b in zip(WORDS, TAGS, strict=True)),
    "spans.jsonl": '{"text": "Anna Berg # Rome", "spans": [[0, 10, "PER"], {"start": 12, "end": 16, "label": "LOC"}]}\n'
    '{"text": "Hi", "spans": []}\n',
}
SAVED = {
    "": str.encode,
    ".gz": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: (
        ("\n" + text.replace("\n\n", "\n\n\n").rstrip("\n")).replace("\n", "\r\n").encode("utf-8-sig")
    ),
}
# Sentences and words, from each corpus's own description.
COUNTS = {
    "ud-en-ewt": (12544, 204577), "gum-en-open": (3707, 76760), "craft-en-pos": (14045, 362467),
    "uner-en-ewt": (12543, 204579), "btc": (6338, 99933), "wnut17": (3394, 62730), "multiner-en": (3836, 105264),
    "re3d-open": (703, 19245), "crossner-ai": (100, 3782), "crossner-literature": (100, 3782),
    "crossner-music": (100, 3909), "crossner-politics": (200, 8384), "crossner-science": (200, 7100),
    "sec-fin": (1164, 41010), "ncbi-disease": (5424, 135701), "bc5cdr": (4560, 118170), "anatem": (5861, 153823),
    "ud-hi-pud": (717, 16985), "ud-mr-ufal": (373, 2997), "ud-te-mtg": (1051, 5082), "ud-ta-mwtt": (384, 1846),
    "ud-it-markit": (611, 19893), "ud-fr-rhapsodie": (1288, 19144),
}  # fmt: skip


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_every_format_however_saved_gives_the_same_sentences(tmp_path, name, saved):
    path = tmp_path / (name + ".gz" * (saved == ".gz"))
    path.write_bytes(SAVED[saved](FILES[name]))
    assert [(each.words, each.tags) for each in read_corpus(path, "ner")] == list(zip(WORDS, TAGS, strict=True))


def test_conllu_ranges_and_empty_nodes_are_not_words(tmp_path):
    rows = [
        ("1-2", "don't", "_", "_"),
        ("1", "do", "AUX", "VBP"),
        ("2", "n't", "PART", "RB"),
        ("2.1", "go", "VERB", "VB"),
    ]
    path = tmp_path / "a.conllu"
    path.write_text("# newdoc id = d\n" + "".join(f"{a}\t{b}\t_\t{c}\t{d}" + "\t_" * 5 + "\n" for a, b, c, d in rows))
    (sentence,) = read_corpus(path, "xpos")
    assert (sentence.words, sentence.tags, sentence.document) == (["do", "n't"], ["VBP", "RB"], "d")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", b"a\tO\nb\nc\tB-X\n", "a.tsv, line 2.*column"),
        ("a.tsv", b"a\tO\nb\tB-X\nc\tPER\n", "line 3.*'PER'"),
        ("a.tsv", "a\tO\né\tO\n".encode("cp1252"), "line 2.*UTF-8"),
        ("a.tsv", b"a\tDET\n", "upos or xpos"),
        ("a.tsv", b"", "no labelled sentence"),
        ("a.tsv.gz", b"plain", "Cannot read"),
        ("a.conllu", b"1\ta\t_\n", "line 1.*10 columns"),
        ("a.jsonl", b'{"words": ["a"], "tags": []}', "line 1.*1 words and 0 tags"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TagwrightError, match=message):
        read_corpus(tmp_path / name, "ner")


@pytest.mark.parametrize("name", COUNTS)
def test_the_open_corpora_load_whole(corpus, name):
    sentences = read_corpus(corpus(name, "train"), "ner" if sources()[name].task == "ner" else "upos")
    assert (len(sentences), sum(len(each.words) for each in sentences)) == COUNTS[name]


@pytest.fixture
def made_up(monkeypatch, tmp_path, http_mock):
    def serve(files, content, patterns, splits=("train",), **fields):
        server = http_mock(lambda path, body: (200, files[path]) if path in files else (404, b""))
        monkeypatch.setenv("TAGWRIGHT_CORPORA", str(tmp_path))
        monkeypatch.setenv(pull.MIRROR_VARIABLE, server.url)
        about = dict.fromkeys(splits, {"files": patterns, "sha256": hashlib.sha256(content).hexdigest()})  # noqa: RUF024
        source = sources()["btc"].model_dump() | {"repository": "o/r", "commit": "c", "splits": about} | fields
        monkeypatch.setitem(sources(), "toy", Source.model_validate(source))

    return serve


def test_pull_joins_checks_and_shows_the_licence(made_up, cli):
    index = b"## dev\n* x_c\n## train\n* x_b\n* y_z\n* x_a\n"
    made_up(
        {"/o/r/c/i.md": index, "/o/r/c/x_a": b"a\tO\n\n", "/o/r/c/x_b": b"b\tB-X\n"},
        b"a\tO\n\nb\tB-X\n",
        ["x_*"],
        index="i.md",
    )
    assert "CC BY 4.0" in cli("data", "pull", "toy").stdout
    assert [each.words for each in read_corpus(locate("toy", "train"), "ner")] == [["a"], ["b"]]
    assert "train*" in cli("data", "list").stdout


def test_pull_reads_an_archive_and_divides_a_corpus(made_up):
    content, archive = b"".join(b"w%d\tO\n\n" % number for number in range(100)), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("top/all.txt", content)
    made_up(
        {"/o/r/zip/c": archive.getvalue()},
        content,
        ["*/all.txt"],
        ("train", "dev", "test"),
        archive="",
        split_by="ten sentences",
    )
    train, dev, test = (read_corpus(path, "ner") for path in pull.pull("toy"))
    assert (len(train), dev[0].words, len(test)) == (70, ["w70"], 20)


def test_a_wrong_checksum_saves_nothing(made_up, cli, tmp_path):
    made_up({"/o/r/c/a": b"changed"}, b"a\tO\n", ["a"])
    assert "checksum" in cli("data", "pull", "toy", fails=True).stderr
    assert not list(tmp_path.iterdir())
    with pytest.raises(TagwrightError, match="data pull toy"):
        locate("toy", "train")


def test_a_converted_corpus_says_why_it_is_not_fetched_and_where_to_put_it(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("TAGWRIGHT_CORPORA", str(tmp_path))
    assert "cannot fetch fire-fin" in cli("data", "pull", "fire-fin", fails=True).stderr
    with pytest.raises(TagwrightError, match=r"hmhamad/FIRE.*dev\.conll\.gz"):
        locate("fire-fin", "dev")
    (tmp_path / "fire-fin").mkdir()
    (tmp_path / "fire-fin" / "dev.conll.gz").touch()
    assert locate("fire-fin", "dev") == tmp_path / "fire-fin" / "dev.conll.gz"


def test_the_docs_credit_every_corpus():
    page = (Path(__file__).parents[2] / "docs" / "corpora.md").read_text("utf-8")
    for name, source in sources().items():
        (row,) = (line for line in page.splitlines() if line.startswith(f"| {name} |"))
        assert source.licence in row
        assert source.credit in row
