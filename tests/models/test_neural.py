import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel, BertConfig, BertForTokenClassification, BertTokenizer

import tagwright
from tagwright import TagwrightError
from tagwright.decoding.lattice import Chain, Lattice
from tagwright.models.bilstm.graph import write_graph
from tagwright.models.bilstm.scorer import BiLstm, WordInputs, key_hashes
from tagwright.models.card import Card, TaskCard
from tagwright.models.catalogue import find_bundled
from tagwright.models.encoders import engine
from tagwright.models.encoders.download import read_encoder
from tagwright.models.encoders.graph import GraphWriter
from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.encoders.session import Session
from tagwright.tagging.corpus import read_corpus
from tagwright.training.metrics import measures
from tagwright.training.neural import loop
from tagwright.training.neural.bilstm import BiLstmNetwork
from tagwright.training.neural.example import Example
from tagwright.training.neural.heads import crf_loss

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "##a", "##b"]
SENTENCE = ["Priya", "Nair", "joined", "Siemens", "in", "Berlin", "."]
ENTITIES = ["B-PER", "I-PER", "O", "B-ORG", "O", "B-LOC", "O"]


def tokenizer():
    return BertTokenizer(vocab={piece: number for number, piece in enumerate(VOCABULARY)})


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))

    def save(labels, favoured=0, seed=0):
        torch.manual_seed(seed)
        sizes = {
            "hidden_size": 128,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "intermediate_size": 128,
        }
        config = BertConfig(
            vocab_size=len(VOCABULARY), max_position_embeddings=24, id2label=dict(enumerate(labels)), **sizes
        )
        model, folder = BertForTokenClassification(config), tmp_path / f"tiny{seed}"
        model.classifier.bias.data[favoured] = 5
        model.save_pretrained(folder)
        tokenizer().save_pretrained(folder)
        return folder

    return save


def test_the_torch_crf_loss_is_the_lattices():
    torch.manual_seed(0)
    emissions, chain = torch.randn(2, 4, 3), [torch.randn(shape) for shape in (3, (3, 3), 3)]
    paths, expected = [[0, 2, 1, 1], [2, 0]], 0.0
    for scores, path in zip(emissions.numpy(), paths, strict=True):
        lattice = Lattice(
            scores[: len(path)], np.array([0, len(path)]), Chain(*(each.double().numpy() for each in chain))
        )
        expected += lattice.posterior()[1][0] - lattice.path_score(np.array(path))
    allowed = torch.nn.functional.one_hot(torch.tensor([paths[0], [*paths[1], 0, 0]])).bool()
    present = torch.tensor([[True] * 4, [True, True, False, False]])
    assert crf_loss(emissions, allowed, present, chain[1], chain[0], chain[2]).item() == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_a_graph_written_without_torch_computes_what_transformers_does(kind, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    model = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=9, initializer_range=0.3, **sizes)).eval()
    model.save_pretrained(tmp_path)
    tokenizer().save_pretrained(tmp_path)
    weights, _, pieces = read_encoder(str(tmp_path), None)
    writer = GraphWriter(weights)
    graph = writer.model(writer.layers(writer.piece_vectors(), pieces["max_length"])[-1:])
    pad = pieces["pad_id"]
    ids = np.array([[2, 5, 6, 7, 3], [2, 6, 3, pad, pad]])
    mask = (ids != pad).astype(np.int64)
    (ours,) = Session(graph.SerializeToString(), 1).run(None, {"ids": ids, "mask": mask})
    theirs = model(torch.tensor(ids), torch.tensor(mask)).last_hidden_state.detach().numpy()
    assert ours[mask == 1] == pytest.approx(theirs[mask == 1], abs=5e-3)


def test_the_graph_runs_the_bilstm_as_torch_does():
    torch.manual_seed(0)
    sentences = [SENTENCE, ["Hi"], ["internationalisation", "in", "Berlin"]] * 5
    pretrained = dict(zip(key_hashes(["A berlin", "* in"]).tolist(), [np.ones(4), np.arange(4.0)], strict=True))
    network = BiLstmNetwork(sentences, pretrained, {"upos": ["A", "B", "C"]}).eval()
    (head,) = network.tagging_heads
    with torch.no_grad():
        rows = head.output(network.word_vectors(sentences))
    expected = np.concatenate([row[: len(words)] for row, words in zip(rows, sentences, strict=True)])
    card = Card(family="bilstm", language="en", tasks={"upos": TaskCard(labels=head.labels)}, settings={"layers": 2})
    tensors = network.tensors() | head.tensors()
    assert BiLstm(card, tensors).word_scores([[], *sentences]) == pytest.approx(expected, abs=2e-3)
    sample = WordInputs(tensors)([word for words in sentences for word in words])
    rounded = tensors | {"graph": np.frombuffer(write_graph(tensors, 2, ["upos"], sample), np.uint8)}
    assert BiLstm(card, rounded).word_scores(sentences) == pytest.approx(expected, abs=0.01)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    plan = [[Example(["a"] * size, {})] for size in range(1, 7)]

    def train(checkpoint, stop_at=None, plan=plan):
        torch.manual_seed(0)
        network = torch.nn.Linear(2, 1)

        def progress(done, total):
            if done == stop_at:
                raise KeyboardInterrupt

        trainer = loop.TrainingLoop(network, torch.optim.AdamW(network.parameters(), lr=0.1), plan, checkpoint)
        trainer.run(lambda batch: network(torch.randn(len(batch[0].words), 2)).square().sum(), progress)
        return network.weight.tolist()

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "c", stop_at=3)
    with pytest.raises(TagwrightError, match="other data"):
        train(tmp_path / "c", plan=plan[1:])
    assert train(tmp_path / "c", stop_at=2) == train(None)
    (tmp_path / "c").write_bytes(b"")
    with pytest.raises(TagwrightError, match=r"damaged.*Delete it"):
        train(tmp_path / "c")


@given(st.lists(st.lists(st.sampled_from(["a", "bab", "b" * 40, "\u200b", "[SEP]", "?"]), max_size=40), max_size=3))
def test_windows_score_every_word_once_at_its_first_piece(sentences):
    cutter = PieceCutter(tokenizer().backend_tokenizer, 16, unknown_id=1, pad_id=0)
    batches = list(cutter.batches(sentences, most_pieces=40))
    firsts = sorted(pair for each in batches for pair in zip(each.words, each.ids[each.first_pieces], strict=True))
    assert firsts == list(enumerate({"a": 5, "b": 6}.get(word[0], 1) for words in sentences for word in words))
    assert all(len(row) <= 16 and (row == 3).sum() == 1 for each in batches for row in each.ids)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["I-GENE", "O"], ["B-GENE", "I-GENE", "I-GENE"]),
        (["I-GENE", "B-GENE", "O"], ["B-GENE", "I-GENE", "I-GENE"]),
        (["S-GENE", "E-GENE", "B-GENE", "O"], ["B-GENE"] * 3),
    ],
)
def test_other_entity_schemes_come_out_as_iob2(tiny_model, labels, expected):
    assert tagwright.load(f"hf:{tiny_model(labels)}").tag_words([["a", "b", "a"]]) == [expected]


def test_the_8_bit_export_agrees_with_torch_and_survives_an_interruption(tiny_model, monkeypatch, tmp_path):
    name, words = f"hf:{tiny_model(['NOUN', 'VERB'])}", ["a", "bab", "b"] * 30
    with monkeypatch.context() as patch:
        patch.setattr("onnx.save", lambda *arguments: sys.exit())
        with pytest.raises(SystemExit):
            tagwright.load(name)
    assert not engine.export_folder(engine.source_identity(name[3:])).exists()
    exported = tagwright.load(name).lattice(words).emissions
    monkeypatch.setenv("TAGWRIGHT_TORCH_DEVICE", "cpu")
    assert exported == pytest.approx(tagwright.load(name).lattice(words).emissions, abs=0.01)


@pytest.mark.parametrize("head", ["softmax", "crf"])
def test_any_encoder_learns_any_labels(tiny_model, tmp_path, cli, head):
    (tmp_path / "a.txt").write_text("a/X b/Y ab/X\nba/Y a/X\n" * 100)
    options = ["--family", "bert", "--task", "xpos", "--encoder", tiny_model(["A", "B"]), "--head", head]
    cli("train", *options, "--train", tmp_path / "a.txt", "--epochs", 10, "--out", tmp_path / "model")
    assert tagwright.load(tmp_path / "model").tag_words([["b", "a", "ba"]]) == [["Y", "X", "Y"]]
    with pytest.raises(TagwrightError, match="not the encoder"):
        tagwright.load(tmp_path / "model", encoder=tiny_model(["A", "B"], seed=1))


@pytest.mark.parametrize("model", ["mini", "bert", "hf:dslim/bert-base-NER"])
def test_no_word_is_lost_or_shifted(load, model):
    tagger = load(model, "ner")
    filler = ["It", "rained", "all", "day", "."] * 130
    long, odd, plain = tagger.tag_words([filler + SENTENCE, [*SENTENCE, "\u200b", ""], SENTENCE])
    assert [tag == "O" for tag in long] == [tag == "O" for tag in ["O"] * len(filler) + ENTITIES]
    assert (odd[:-2], len(odd), plain) == (ENTITIES, len(SENTENCE) + 2, ENTITIES)


@pytest.mark.parametrize("model", ["mini", "bert"])
def test_an_encoders_scores_do_not_depend_on_the_batch(load, model):
    scorer = load(model, "upos").scorer
    together = scorer.score([SENTENCE, ["A", "much", "LONGER", "sentence", "of", "odd", "words", "!"]]).emissions
    assert together[: len(SENTENCE)] == pytest.approx(scorer.score([SENTENCE]).emissions, abs=0.05)


@given(st.lists(st.lists(st.sampled_from([*SENTENCE, "zzqx", "ÅÅÅ", "4.5", "🙂", "x" * 40]), max_size=9), max_size=40))
def test_the_8_bit_bilstms_scores_do_not_depend_on_the_batch(load, sentences):
    scorer = load("bilstm", "ner").scorer
    alone = [scorer.score([words]).emissions for words in [[], *sentences]]
    assert scorer.score(sentences).emissions == pytest.approx(np.concatenate(alone), abs=1e-4)


def test_bert_scores_about_what_its_card_says(corpus, load):
    dev = read_corpus(corpus("ud-en-ewt", "dev"), "upos")[::10]
    tags = load("bert", "upos").tag_words([each.words for each in dev])
    claimed = find_bundled("bert", "upos", "en")[1].tasks["upos"].headline[2]
    assert measures("upos", dev, tags)["accuracy"] == pytest.approx(claimed, abs=0.01)
