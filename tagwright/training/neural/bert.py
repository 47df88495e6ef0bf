"""Training the `bert` family: LoRA on any encoder, with softmax or CRF heads."""

from pathlib import Path

import torch

from tagwright.io.corpus import TaggedSentence
from tagwright.models.encoders.bert import encoder_fingerprint
from tagwright.models.encoders.hub import best_device, cutter_of, load_encoder, revision_of
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.neural.encoder_network import AdapterShape, EncoderNetwork
from tagwright.training.neural.example import Example, Schedule
from tagwright.training.neural.heads import Head, HeadKind, best_heads

DEFAULT_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
RATE = 8e-4
BATCH_PIECES = 480
_USUAL_SHAPE = AdapterShape()
# Small corpora get smaller batches and more passes, to take about this many steps.
_STEPS, _FEWEST_BATCH_WORDS, _MOST_EPOCHS = 600, 100, 10
_PIECES_A_WORD = 4 / 3


def train_bert(job: TrainingJob) -> Trained:
    examples = [Example(sentence.words, {job.task: sentence.tags}) for sentence in job.train]
    words = sum(len(sentence.words) for sentence in job.train)
    epochs = job.epochs or min(_MOST_EPOCHS, max(2, round(_STEPS * _FEWEST_BATCH_WORDS / words)))
    batch_pieces = min(BATCH_PIECES, round(_PIECES_A_WORD * max(_FEWEST_BATCH_WORDS, words * epochs // _STEPS)))
    encoder = job.encoder or (DEFAULT_ENCODER if job.language == "en" else MULTILINGUAL_ENCODER)
    kinds: tuple[HeadKind, ...] = (job.head,) if job.head else ("softmax", "crf")
    network = new_network(encoder, {job.task: job.labels()}, {job.task: kinds}, job.seed)
    schedule = Schedule(
        rate=RATE, batch_size=batch_pieces, seed=job.seed, checkpoint=job.checkpoint, progress=job.progress
    )
    network.fit([examples] * epochs, schedule)
    return finish(network, encoder, {job.task: job.dev})


def new_network(
    encoder: str,
    labels: dict[str, list[str]],
    kinds: dict[str, tuple[HeadKind, ...]],
    seed: int,
    shape: AdapterShape = _USUAL_SHAPE,
) -> EncoderNetwork:
    """Heads of several kinds train side by side at no cost."""
    torch.manual_seed(seed)
    model, tokenizer = load_encoder(encoder)
    width = model.config.hidden_size
    heads = [Head(width, task, labels[task], kind) for task in labels for kind in kinds[task]]
    return EncoderNetwork(model, cutter_of(model, tokenizer), heads, shape).to(best_device())


def finish(network: EncoderNetwork, encoder: str, dev: dict[str, list[TaggedSentence]]) -> Trained:
    """Each task keeps the head that does best on `dev`."""
    heads, choices = best_heads(network.tagging_heads, network.word_vectors, dev)
    settings = {
        "encoder": str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder,
        "revision": revision_of(encoder),
        "fingerprint": encoder_fingerprint(network.piece_vectors()),
        "lora_rank": network.shape.rank,
        "heads": choices,
    }
    labels = {head.task: head.labels for head in network.tagging_heads}
    return Trained(labels, network.adapter() | heads, settings)
