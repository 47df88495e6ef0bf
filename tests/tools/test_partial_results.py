import random
from concurrent.futures import Future, wait
from contextlib import closing

import pytest

from tagwright import TagwrightError
from tagwright.collection import pace, run, source
from tagwright.tagging.tagger import Tagger
from tagwright.tools import TOOLS, Workspace

ONE_STEP = 1e-9
LINES = [
    "Anna Berg said the old hotel was dull.",
    "The World Health Organization (WHO) hired Mr Berg.",
    "WHO said the new screen is bright.",
    "We flew to Paris with Maria Lopez.",
]
RANKED = [
    ("find_entities", {"counts": True}, "entities"),
    ("find_entities", {"near": "Paris"}, "entities"),
    ("find_phrases", {"pattern": "ADJ NOUN"}, "phrases"),
    ("find_phrases", {"pattern": "PER VERB"}, "phrases"),
    ("describe_nouns", {}, "nouns"),
]


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BATCH_CHARACTERS", 3000)
    lines = random.Random(0).choices(LINES, k=450)
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text("\n\n".join(lines[150 * number : 150 * (number + 1)]))
    (tmp_path / "3.txt").write_text("It was dull.\n\n" * 250)
    return tmp_path


@pytest.fixture
def sentences_tagged(monkeypatch):
    counts, annotate = [], Tagger.annotate

    def counting(self, sentences, *arguments, **options):
        counts.append(len(sentences))
        annotate(self, sentences, *arguments, **options)

    monkeypatch.setattr(Tagger, "annotate", counting)
    return counts


def call(workspace, tool, **arguments):
    return TOOLS[tool](workspace, {"path": ".", "model": "crf", **arguments})


def until_whole(workspace, tool, **arguments):
    results = [call(workspace, tool, **arguments)]
    while results[-1].partial:
        assert len(results) < 50
        results.append(call(workspace, tool, **arguments))
    return results


@pytest.mark.parametrize(("tool", "arguments", "field"), RANKED)
def test_counts_are_marked_partial_and_grow_to_the_whole_result(root, sentences_tagged, tool, arguments, field):
    whole = call(Workspace([root], cache=False), tool, **arguments)
    work = sum(sentences_tagged)
    *partial, last = until_whole(Workspace([root], call_seconds=ONE_STEP, cache=False), tool, **arguments)
    assert last == whole
    assert sum(sentences_tagged) == 2 * work
    for result in partial:
        assert result.text().startswith("partial=true")
        assert result.structured()["partial"] is True
        assert "Repeat this call with offset 0" in result.notes[0]
    totals = [sum(item.count for item in getattr(result, field)) for result in (*partial, last)]
    assert totals == sorted(totals)
    assert len(set(totals)) >= 3
    assert "% done; read up to file 2.txt, row" in partial[-1].notes[0]


@pytest.mark.parametrize(("tool", "field"), [("find_entities", "entities"), ("tag_pos", "sentences")])
def test_following_next_offset_gives_every_item_once(root, tool, field):
    def items(workspace):
        found, offset = [], 0
        while offset is not None:
            result = call(workspace, tool, offset=offset)
            found += getattr(result, field)
            offset = result.next_offset
        assert not result.partial
        return found

    assert items(Workspace([root], call_seconds=ONE_STEP)) == items(Workspace([root]))


def test_a_later_page_of_partial_counts_is_of_the_same_ranking(root):
    workspace = Workspace([root], call_seconds=ONE_STEP)
    while not (first := call(workspace, "describe_nouns")).nouns:
        pass
    for _ in range(5):
        later = call(workspace, "describe_nouns", offset=1)
        assert later.partial
        assert later.nouns == first.nouns[1:]


def test_a_ranking_that_has_moved_on_is_not_paged(root):
    workspace = Workspace([root], call_seconds=ONE_STEP)
    while not (first := call(workspace, "describe_nouns", limit=1)).nouns:
        pass
    until_whole(workspace, "describe_nouns")
    with pytest.raises(TagwrightError, match="has changed"):
        call(workspace, "describe_nouns", offset=first.next_offset)


def test_replicas_that_share_the_kept_tags_go_on_from_one_another(root, sentences_tagged):
    first = Workspace([root], call_seconds=ONE_STEP)
    while not call(first, "describe_nouns").nouns:
        pass
    assert not call(Workspace([root]), "describe_nouns").partial
    assert sum(sentences_tagged) == 700


def test_short_text_is_never_partial():
    result = TOOLS["tag_pos"](Workspace(call_seconds=ONE_STEP), {"text": "They book rooms.", "model": "crf"})
    assert result.sentences
    assert "partial" not in result.structured()


def test_time_left_follows_the_recent_pace(monkeypatch):
    timer = pace.Pace()
    assert timer.describe(0, 1000) == "about 0% done"
    for second, done in [(0, 0), (1, 500), *((1 + step, 500 + step) for step in range(1, 21))]:
        monkeypatch.setattr(pace.time, "monotonic", lambda second=second: second)
        timer.record(done)
    assert timer.describe(520, 1000) == "about 52% done, about 8 min left"


def test_a_worker_that_never_answers_holds_nothing_up(root, monkeypatch):
    monkeypatch.setattr(run, "WORTH_WORKERS", 1000)
    workspace = Workspace([root], cache=False, jobs=2)
    monkeypatch.setattr(workspace.engine.workers, "submit", lambda *work: Future())
    assert call(workspace, "describe_nouns") == call(Workspace([root], cache=False), "describe_nouns")


def test_other_processes_share_a_large_text_and_give_the_same_result(root, monkeypatch, sentences_tagged):
    monkeypatch.setattr(run, "WORTH_WORKERS", 1000)
    workspace = Workspace([root], cache=False, jobs=2)
    with closing(workspace.engine.workers) as workers:
        submit = workers.submit

        def submit_and_wait(*work):  # or this process would do it all before the worker had started
            future = submit(*work)
            wait([future])
            return future

        monkeypatch.setattr(workers, "submit", submit_and_wait)
        shared = call(workspace, "find_entities", counts=True)
    assert not sentences_tagged
    assert shared == call(Workspace([root], cache=False), "find_entities", counts=True)
