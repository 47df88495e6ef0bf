import random
import re
from itertools import product

import pytest

import tagwright
from tagwright.io.passage import Passage
from tagwright.prompts.tagging.formats import choose_format
from tagwright.tagging.corpus import read_corpus
from tagwright.teaching.pool import draw_pool
from tagwright.teaching.teach import payback_words
from tagwright.training.few_shot.marked import read_marked

DRUGS = "aspirin warfarin codeine insulin heparin morphine digoxin lithium quinine naproxen".split()
FRAMES = ("She took {} today.", "We stopped the {} on Friday.", "The nurse gave him {} at night.", "Is {} safe?")
SENTENCES = [read_marked(frame.format(f"[{drug}](DRUG)")) for frame, drug in product(FRAMES, DRUGS)]


@pytest.fixture
def teach(cli, http_mock, completion, tmp_path):
    """Runs `teach` against an LLM that answers rightly, but for the sentences that hold `garbled`."""
    (tmp_path / "notes.txt").write_text("\n\n".join(each.text for each in SENTENCES * 2))

    def run(*options, garbled="no such word", fails=False):
        def answer(path, body):
            question = body["messages"][-1]["content"]
            asked = [each for each in SENTENCES if " ".join(each.words) in question]
            asked.sort(key=lambda each: question.index(" ".join(each.words)))
            return completion("Sorry!" if garbled in question else choose_format("ner", "inline").answer("ner", asked))

        server = http_mock(answer)
        llm = ["--llm", "m", "--base-url", server.url, "--price", "1,2", "--type", "DRUG=a medicine"]
        return cli("teach", tmp_path / "notes.txt", *llm, "--out", tmp_path / "m", *options, fails=fails), server

    return run


def test_it_sends_no_more_than_the_limit_and_writes_a_model_and_labels(teach, tmp_path):
    (tmp_path / "dev.txt").write_text("Take\tO\nibuprofen\tB-DRUG\nin\tO\nMay\tB-MONTH\n.\tO\n")
    done, server = teach("--limit", 22, "--batch", 4, "--dev", tmp_path / "dev.txt")
    assert (len(server.seen), len(read_corpus(tmp_path / "m.labels.tsv", "ner"))) == (6, 22)
    for part in ("4 unseen sentences: F1 100.0", "not accuracy", "F1 on dev.txt", "$0.00072", "paid for itself after"):
        assert part in done.stdout
    tagger = tagwright.load(tmp_path / "m")
    assert [entity.text for entity in tagger.tag("She took ibuprofen today.").entities] == ["ibuprofen"]
    assert tagger.card.corpora[0].model_labelled == "m"
    assert server.url not in tagger.card.command


def test_unreadable_replies_are_counted_and_never_learnt_from(teach, tmp_path):
    done, _ = teach(garbled="nurse")
    assert "Left out 10 sentence(s)" in done.stdout
    assert "--examples-from" in done.stdout
    labelled = read_corpus(tmp_path / "m.labels.tsv", "ner")
    assert len(labelled) == 30
    assert all("B-DRUG" in each.tags for each in labelled)


def test_an_llm_that_gives_nothing_usable_stops_the_run_early(teach, tmp_path):
    done, server = teach(garbled=" ", fails=True)
    assert "No sentence was labelled" in done.stderr
    assert len(server.seen) < 20
    assert not (tmp_path / "m").exists()


def test_the_cost_limit_is_kept(teach):
    done, server = teach("--max-cost", 0.002)
    assert 0 < len(server.seen) * 0.00012 <= 0.002
    assert "--max-cost" in done.stdout


def test_a_dry_run_prices_and_neither_sends_nor_writes(teach, tmp_path):
    done, server = teach("--dry-run", "--limit", 10)
    assert re.search(r"10 sentences in 10 new requests.*Estimated cost: \$0\.0", done.stdout, re.DOTALL)
    assert (server.seen, [each.name for each in tmp_path.iterdir()]) == ([], ["notes.txt"])


def test_a_dev_file_without_the_type_is_refused_before_anything_is_sent(teach, tmp_path):
    (tmp_path / "dev.txt").write_text("Take\tO\naspirin\tB-Chemical\n")
    done, server = teach("--dev", tmp_path / "dev.txt", fails=True)
    assert ("Chemical" in done.stderr, server.seen) == (True, [])


def test_worked_examples_are_shown_with_only_the_taught_types_and_never_come_from_dev(teach, tmp_path):
    in_dev = "Take\tO\nibuprofen\tB-DRUG\n"
    (tmp_path / "dev.txt").write_text(in_dev)
    (tmp_path / "shown.txt").write_text(f"{in_dev}\nTry\tO\nopium\tB-DRUG\nin\tO\nMay\tB-MONTH\n")
    _, server = teach("--limit", 8, "--examples-from", tmp_path / "shown.txt", "--dev", tmp_path / "dev.txt")
    turns = {tuple(each["content"] for each in request["body"]["messages"][1:-1]) for request in server.seen}
    assert turns == {("Try opium in May", "Try [opium](DRUG) in May")}


def test_too_few_examples_are_refused_before_anything_is_sent(teach, tmp_path):
    (tmp_path / "shown.txt").write_text("Take\tO\naspirin\tB-DRUG\n")
    for options in ((), ("--examples-from", tmp_path / "shown.txt")):
        done, server = teach("--shots", 3, *options, fails=True)
        assert ("--shots" in done.stderr, server.seen) == (True, [])


def test_the_pool_has_no_copies_and_does_not_depend_on_the_order_of_the_input():
    texts = [Passage(each.text) for each in SENTENCES]
    pool = draw_pool([*texts, *texts, Passage("word " * 200), Passage("123")], 15, seed=0)
    assert (len(set(map(tuple, pool.sentences))), pool.too_long) == (15, 1)
    assert pool.sentences == draw_pool(reversed(texts), 15, seed=0).sentences[::-1]


@pytest.mark.parametrize("files", [1, 10])
def test_agreement_is_not_flattered_by_names_that_only_one_document_has(cli, http_mock, completion, tmp_path, files):
    """Only memory of a name tells its type, so an honest score is near chance."""
    rng = random.Random(0)
    answers = {}
    (tmp_path / "in").mkdir()
    for document in range(10):
        names = {"".join(rng.choices("bdfgklmnprstvzaeiou", k=8)): kind for kind in "ABCD"}
        marked = [read_marked(frame.format(f"[{name}]({names[name]})")) for frame, name in product(FRAMES, names)]
        answers |= {" ".join(each.words): each for each in marked}
        with (tmp_path / "in" / f"{document % files}.txt").open("a") as file:
            file.writelines(f"{each.text}\n\n" for each in marked)
    reply = choose_format("ner", "inline").answer
    server = http_mock(lambda path, body: completion(reply("ner", [answers[body["messages"][-1]["content"]]])))
    types = [f"--type={kind}=a code name" for kind in "ABCD"]
    done = cli("teach", tmp_path / "in", *types, "--llm", "m", "--base-url", server.url, "--out", tmp_path / "m")
    assert float(re.search(r"unseen sentences: F1 ([\d.]+)", done.stdout)[1]) < 70
    assert [" ".join(each.words) for each in read_corpus(tmp_path / "m.labels.tsv", "ner")] == list(answers)


def test_payback_counts_the_cpu_time_of_teaching_and_of_tagging():
    assert payback_words(0.05, 1000, cpu_seconds=3600, words_per_second=10**9) == 2000
    assert payback_words(0.0, 1000, cpu_seconds=1, words_per_second=5000) is None
