import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tagwright.collection import disk, store, tagging
from tagwright.collection.collection import Collection
from tagwright.collection.packing import holds_text, pack, unpack
from tagwright.document import Sentence
from tagwright.tagging.tagger import Tagger

TEXTS = ["Quillon Zabriskie paid $4,321 to AT&amp;T in Aus-\ntralia.", "It didn&#39;t rain.", "", "राम घर गया।"]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "default_folder", lambda: tmp_path / "cache" / "tags")
    return tmp_path / "cache" / "tags" / "tags.sqlite"


@pytest.fixture
def tagged(monkeypatch):
    texts, segment = [], Tagger.segment
    monkeypatch.setattr(Tagger, "segment", lambda self, given: texts.extend(given) or segment(self, given))
    return texts


def mentions(texts=TEXTS, **options):
    return Collection(texts, **{"model": "crf", **options}).mentions("all")


@pytest.mark.parametrize("text", [*TEXTS, "A cat sat. " * 7000])
@pytest.mark.parametrize("confidence", [False, True])
def test_packing_loses_nothing(load, text, confidence):
    sentences = load("crf").tag(text, confidence).sentences
    packed = pack(sentences)
    assert unpack(text, packed) == sentences
    assert not holds_text(packed)


def test_a_plain_word_that_must_be_spelt_out_stays_in_memory(file):
    sentences = [Sentence(["ab"], ["X"], [0], [2], plain_words=["xyz"])]
    assert unpack("ab", pack(sentences)) == sentences
    store.TagStore(True).put({b"key": pack(sentences)}, True)
    assert store.TagStore(True).get([b"key"], True) == {}


def test_only_new_passages_are_tagged_and_each_once(file, tagged):
    first = mentions(TEXTS * 2)
    assert tagged == TEXTS
    tagged.clear()
    assert mentions(TEXTS * 2) == first
    Collection([*TEXTS, "One more."], model="crf").entities("PER")
    assert tagged == ["One more."]


def test_the_file_is_private_and_holds_no_text(file, tmp_path, cli):
    (tmp_path / "a.txt").write_text(" ".join(TEXTS[:2]))
    flags = ["tag", tmp_path / "a.txt", "--model", "crf", "--label", "all", "--lemmas", "--format", "conllu"]
    fresh = cli(*flags, "--no-cache").stdout
    assert not file.parent.exists()
    assert cli(*flags).stdout == cli(*flags).stdout == fresh
    assert (stat.S_IMODE(file.stat().st_mode), stat.S_IMODE(file.parent.stat().st_mode)) == (0o600, 0o700)
    content = file.read_bytes().replace(b"\0", b"").lower()
    assert not [word for word in (b"quillon", b"zabriskie", b"4321", b"tralia", b"rain") if word in content]


def test_other_settings_or_code_are_other_keys(file, tagged, monkeypatch):
    mentions()
    Collection(TEXTS, model="crf").mentions(confidence=True)
    Collection(TEXTS, model="crf").phrases("NOUN")
    monkeypatch.setattr(tagging, "code_stamp", lambda: b"a later release")
    mentions()
    assert tagged == 4 * TEXTS


def scramble_values(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE tags SET value = CAST(substr(value, 1, 30) || zeroblob(9) AS BLOB)")


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:5000]),
        scramble_values,
    ],
)
def test_a_damaged_file_costs_only_time_and_is_mended(file, tagged, damage):
    first = mentions()
    damage(file)
    assert mentions() == mentions() == first
    assert tagged == 2 * TEXTS


def test_a_folder_that_cannot_be_written_costs_only_time(file):
    file.parents[1].write_text("a file, where a folder should be")
    assert mentions() == mentions(cache=False)


def test_the_oldest_go_when_the_file_is_full(file, monkeypatch):
    monkeypatch.setattr(disk, "MOST_DISK_BYTES", 100_000)
    keys = [b"%d" % number for number in range(100)]
    for key in keys:
        disk.write(file, {key: bytes(5000)})
    assert file.stat().st_size < 130_000
    assert list(disk.read(file, [keys[0], keys[-1]])) == [keys[-1]]


def test_writers_share_the_file(file):
    keys = [b"%d" % number for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: disk.write(file, {key: b"\0" + key}), keys))
    assert disk.read(file, keys) == {key: b"\0" + key for key in keys}
