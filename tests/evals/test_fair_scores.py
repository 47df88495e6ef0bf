import gzip
import json
import re

import pytest

import tagwright
from tagwright.demos import SAMPLES
from tagwright.evals.folds import assign_folds
from tagwright.evals.results import read_run
from tagwright.io.corpus import TaggedSentence
from tagwright.models.card import read_card
from tagwright.tagging.corpus import read_corpus

NER = SAMPLES / "ner-model-labelled.txt"


def question(body):
    return body["messages"][-1]["content"]


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_a_system_with_failed_requests_is_not_ranked_and_is_no_baseline(
    run, cli, http_mock, completion, right_answer, tmp_path
):
    broken = [True]

    def answer(path, body):
        return (400, {}) if broken and not question(body).startswith("They") else completion(right_answer(body))

    server = http_mock(answer)
    done = run("--model", "baseline", server=server, fails=True)
    tagger, prompt = done.systems
    assert (prompt["accuracy"], prompt["partial_score"], prompt["versus"], tagger["versus"]) == (None, 1, {}, {})
    assert done.stdout.index("baseline") < done.stdout.index("m 0-shot")
    assert (done.verdict["prompt_against_tagger"], "m 0-shot is not ranked" in done.stderr) == (None, True)
    broken.clear()
    server.seen.clear()
    done = run("--model", "baseline", "--cache", tmp_path / "run" / "replies", server=server, out="whole")
    assert (len(server.seen), done.verdict["prompt_against_tagger"]["prompt_score"]) == (7, 1)
    assert "no baseline" in cli("compare", tmp_path / "run", tmp_path / "whole", fails=True).stderr
    assert "not ranked" in cli("compare", tmp_path / "whole", tmp_path / "run", fails=True).stderr


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ({"text": "Hello."}, "unreadable"),
        ({"refusal": "No."}, "refused"),
        ({"text": "la " * 999, "finish": "length"}, "cut_off"),
    ],
)
def test_a_useless_reply_is_costed_and_wrong_even_with_nothing_to_find(
    run, http_mock, completion, tmp_path, reply, status
):
    server = http_mock(lambda path, body: completion(**reply))
    (row,) = run("--task", "ner", "--price", "1,1", server=server, data=NER).systems
    assert (row["statuses"], row["sentence_accuracy"], row["in_tagset"]) == ({status: 6}, 0, 0)
    assert row["cost_usd"] == pytest.approx(6 * 110e-6)
    assert [sample.right for sample in read_run(tmp_path / "run")[1]] == [False] * 6


def test_ill_formed_predictions_earn_nothing_and_are_counted(run, written):
    theirs = written("theirs.txt", NER.read_text().replace("B-LOC", "I-LOC"))
    (row,) = run("--task", "ner", "--predictions", theirs, data=NER).systems
    assert (row["per_tag"]["LOC"]["recall"], row["per_tag"]["PER"]["recall"], row["illegal_bio_steps"]) == (0, 1, 4)


@pytest.mark.parametrize(("old", "new"), [("B-", "I-"), (r"B-(\w+)(?= \S+/O)", r"S-\1")], ids=["IOB1", "BIOES"])
def test_predictions_in_another_scheme_keep_their_credit(run, written, old, new):
    theirs = written("theirs.txt", re.sub(old, new, NER.read_text()))
    (row,) = run("--task", "ner", "--predictions", theirs, data=NER).systems
    assert (row["f1"], row["illegal_bio_steps"]) == (1, 0)


@pytest.mark.parametrize(
    ("gold_type", "flags", "precision"), [("LOC", [], 2 / 3), ("LOC", ["--map", "ORG=O"], 1), ("DRUG", [], 1)]
)
def test_a_type_of_the_task_is_a_false_positive_though_the_file_lacks_it(run, written, gold_type, flags, precision):
    gold = written("gold.txt", f"Ann/B-PER saw/O Rome/B-{gold_type} today/O\n")
    theirs = written("theirs.txt", gold.read_text().replace("today/O", "today/B-ORG"))
    (row,) = run("--task", "ner", "--predictions", theirs, *flags, data=gold).systems
    assert row["precision"] == pytest.approx(precision)


def test_a_hybrids_fallback_is_not_called_wrong(run, http_mock, completion):
    server = http_mock(lambda path, body: completion("Hello."))
    done = run("--model", "baseline", "--hybrid", "baseline", "--unsure-below", 1, server=server)
    tagger, _, hybrid = done.systems
    assert (hybrid["accuracy"], hybrid["statuses"]) == (tagger["accuracy"], {"fallback": 8})
    (remark,) = (line for line in done.stdout.splitlines() if line.startswith("baseline + m 0-shot:"))
    assert ("tagger's tags" in remark, "wrong" in remark) == (True, False)


def test_a_copy_of_a_known_corpus_is_recognised_and_any_other_file_is_unknown(run, corpus, tmp_path):
    content = gzip.decompress(corpus("ud-en-ewt", "dev").read_bytes())
    (tmp_path / "whole.conllu").write_bytes(content)
    (tmp_path / "part.conllu").write_bytes(b"\n\n".join(content.split(b"\n\n")[:20]))
    rows = [
        run("--model", "crf", "--limit", 20, data=tmp_path / name).systems[0]
        for name in ("whole.conllu", "part.conllu")
    ]
    assert [row["trained_on_corpus"] for row in rows] == [True, None]


def test_folds_keep_documents_or_else_runs_together():
    sentences = [TaggedSentence([f"w{number}"], ["X"]) for number in range(20)]
    assert assign_folds(sentences, 5) == [number // 4 for number in range(20)]
    for number, sentence in enumerate(sentences):
        sentence.document = str(number % 5)
    assert len(set(zip((each.document for each in sentences), assign_folds(sentences, 5), strict=True))) == 5


def test_one_file_serves_for_examples_training_and_scoring_without_leaking(run, written, http_mock, completion):
    lines = [f"Take/O drug{number}/B-DRUG after/O meal/O number/O {number}/O" for number in range(12)]
    data = written("mine.txt", "\n".join(lines + lines[:3]))
    server = http_mock(lambda path, body: completion(re.sub(r"drug\d+", r"[\g<0>](DRUG)", question(body))))
    flags = ["--type", "DRUG=a medicine", "--type", "PRODUCT=a device", "--folds", 3, "--model", "crf"]
    tagger, prompt = run(*flags, "--shots", 8, "--examples", "nearest", server=server, data=data).systems
    assert (tagger["f1"], tagger["seen_sentences"], tagger["statuses"], prompt["f1"]) == (1, 0, {"answered": 15}, 1)
    for request in server.seen:
        system, *examples, asked = (message["content"] for message in request["body"]["messages"])
        assert (len(examples), asked in examples) == (16, False)
        assert ("DRUG = a medicine" in system, "PRODUCT = a device" in system, "products" in system) == (1, 1, 0)


def test_plain_text_gives_disagreement_and_a_file_to_correct_that_is_never_replaced(run, tmp_path):
    flags = ["--model", "baseline", "--model", "crf"]
    bank = SAMPLES / "articles" / "bank.txt"
    export = tmp_path / "run" / "to_correct.tsv"
    baseline, _ = run(*flags, data=bank).systems
    assert (baseline["accuracy"], 0.5 < baseline["agreement"]["crf"] < 1) == (None, True)
    export.write_text(corrected := export.read_text().replace("\tNOUN", "\tX", 1))
    assert "to_correct.tsv" in run(*flags, data=bank).verdict["text"]
    assert "to_correct-2.tsv" in run(*flags, data=SAMPLES / "reviews.csv").verdict["text"]
    assert export.read_text() == corrected != export.with_name("to_correct-2.tsv").read_text()
    assert 0.9 < run(*flags, data=export, out="again").systems[0]["accuracy"] < 1


def test_the_file_to_correct_has_the_paid_labels_and_no_formula(run, written, http_mock, completion, tmp_path):
    def answer(path, body):
        marked = question(body).replace("aspirin", "[aspirin](DRUG)")
        return completion("Sorry." if "rest" in marked else marked)

    text = written("notes.txt", "Tell @anna that aspirin = relief - always.\n\nThen get some rest.\n")
    run("--type", "DRUG=a medicine", server=http_mock(answer), data=text)
    export = tmp_path / "run" / "to_correct.tsv"
    assert "model-labelled by m 0-shot" in export.read_text()
    assert export.read_text().count("# labels = incomplete") == 1
    assert not re.search(r"(?m)(^|\t)[=+@-]", export.read_text())
    first, second = read_corpus(export, "ner")
    assert (" ".join(first.words), first.tags[3]) == ("Tell @anna that aspirin = relief - always .", "B-DRUG")
    assert set(second.tags) == {"O"}


def test_a_tagger_is_asked_for_the_further_types_that_the_data_has(run, cli, written, tmp_path):
    lines = [f"Ann/B-PER bought/O a/O Zune/B-PRODUCT on/O day/O {number}/O" for number in range(8)]
    data = written("mine.txt", "\n".join(lines))
    cli("train", "--task", "ner", "--family", "crf", "--train", data, "--dev", data, "--out", tmp_path / "model")
    card = read_card(tmp_path / "model")
    card.tasks["ner"].on_request = ["PRODUCT"]
    card.write(tmp_path / "model")
    assert tagwright.load(tmp_path / "model").tag_words([["Ann", "bought", "a", "Zune"]])[0][-1] == "O"
    (row,) = run("--task", "ner", "--model", tmp_path / "model", data=data).systems
    assert row["per_tag"]["PRODUCT"]["recall"] == 1


def test_numbered_tags_are_named(run, written):
    data = written("numbered.jsonl", '{"tokens": ["Ann", "left"], "ner_tags": [1, 0]}\n')
    theirs = written("theirs.txt", "Ann/B-PER left/O\n")
    assert run("--task", "ner", "--tag-names", "O, B-PER", "--predictions", theirs, data=data).systems[0]["f1"] == 1


def test_types_that_rules_find_are_scored_on_the_text_as_written(run, written):
    text = "Write to ann@example.org about the $1,200.50 by 14 March 2024."
    found = {"EMAIL": "ann@example.org", "MONEY": "$1,200.50", "DATE": "14 March 2024"}
    spans = [[text.index(words), text.index(words) + len(words), label] for label, words in found.items()]
    data = written("gold.jsonl", json.dumps({"text": text, "label": spans}))
    (row,) = run("--task", "ner", "--model", "crf", data=data).systems
    assert {label: scores["f1"] for label, scores in row["per_tag"].items()} == dict.fromkeys(found, 1)


def test_intervals_are_wider_where_mistakes_come_by_the_document(run, written):
    def score(opening):
        blocks = [
            (opening.format(number // 10) if number % 10 == 0 else "") + f"w{number}\tNOUN\n" for number in range(80)
        ]
        theirs = [f"w{number}\t{'X' if number < 20 else 'NOUN'}\n" for number in range(80)]
        data = written("gold.tsv", "\n".join(blocks))
        low, high = run("--predictions", written("theirs.tsv", "\n".join(theirs)), data=data).systems[0]["interval"]
        return high - low

    assert score("# newdoc id = {}\n") > 2 * score("")


def test_disagreements_go_straight_into_train(run, cli, tmp_path):
    run("--model", "baseline", "--model", "crf", data=SAMPLES / "articles")
    disputed = tmp_path / "run" / "disagreements.tsv"
    taggings = {}
    for sample in read_run(tmp_path / "run")[1]:
        taggings.setdefault(sample.index, []).append(sample)
    expected = [
        (ours.words, ours.predicted) for ours, theirs in taggings.values() if ours.predicted != theirs.predicted
    ]
    assert [(each.words, each.tags) for each in read_corpus(disputed, "upos")] == expected != []
    assert 'href="disagreements.tsv"' in (tmp_path / "run" / "report.html").read_text("utf-8")
    cli("train", "--family", "hmm", "--train", disputed, "--out", tmp_path / "model")
    assert read_card(tmp_path / "model").corpora[0].model_labelled == "baseline"
