"""Training the `bert` family: LoRA on any encoder, with softmax or CRF heads."""

from pathlib import Path
from typing import Any

import torch

from tagwright.io.corpus import TaggedSentence
from tagwright.models.encoders.bert import encoder_fingerprint
from tagwright.models.encoders.hub import best_device, cutter_of, load_encoder, revision_of
from tagwright.models.folder import Tensors
from tagwright.progress import Progress
from tagwright.training.job import Trained, TrainingJob
from tagwright.training.neural.encoder_network import EncoderNetwork
from tagwright.training.neural.heads import Example, Head, HeadKind, finished_head, word_vectors_of
from tagwright.training.neural.loop import plan_batches

DEFAULT_ENCODER = "FacebookAI/roberta-base"
_RANK, _RATE, _BATCH_WORDS = 16, 8e-4, 360
# Small corpora get smaller batches and more passes, to take about this many steps.
_STEPS, _FEWEST_BATCH_WORDS, _MOST_EPOCHS = 600, 100, 10


def train_bert(job: TrainingJob) -> Trained:
    examples = [Example(sentence.words, {job.task: sentence.tags}) for sentence in job.train]
    words = sum(len(sentence.words) for sentence in job.train)
    epochs = job.epochs or min(_MOST_EPOCHS, max(2, round(_STEPS * _FEWEST_BATCH_WORDS / words)))
    return fit_encoder(
        job.encoder or (DEFAULT_ENCODER if job.language == "en" else "FacebookAI/xlm-roberta-base"),
        [examples] * epochs,
        {job.task: job.labels()},
        {job.task: job.dev},
        (job.head,) if job.head else ("softmax", "crf"),
        batch_words=min(_BATCH_WORDS, max(_FEWEST_BATCH_WORDS, words * epochs // _STEPS)),
        seed=job.seed,
        checkpoint=job.checkpoint,
        progress=job.progress,
    )


def fit_encoder(
    encoder: str,
    epochs: list[list[Example]],
    labels: dict[str, list[str]],
    dev: dict[str, list[TaggedSentence]],
    kinds: tuple[HeadKind, ...],
    *,
    batch_words: int = _BATCH_WORDS,
    seed: int,
    checkpoint: Path | None,
    progress: Progress,
) -> Trained:
    """Heads of several kinds train side by side at no cost; each task keeps the one that does best on dev."""
    torch.manual_seed(seed)
    model, tokenizer = load_encoder(encoder)
    heads = [Head(model.config.hidden_size, task, labels[task], kind) for task in labels for kind in kinds]
    settings: dict[str, Any] = {
        "encoder": str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder,
        "revision": revision_of(encoder),
        "fingerprint": encoder_fingerprint(model),
        "lora_rank": _RANK,
        "heads": {},
    }
    network = EncoderNetwork(model, cutter_of(model, tokenizer), heads, _RANK).to(best_device())
    network.fit(plan_batches(epochs, batch_words, seed), _RATE, checkpoint, progress)
    tensors: Tensors = network.adapter()
    for task, vectors in word_vectors_of(network.word_vectors, dev).items():
        finished = {head.kind: finished_head(head, vectors, dev[task]) for head in heads if head.task == task}
        kept = max(finished, key=lambda kind: finished[kind][0])
        scores = {kind: round(score, 4) for kind, (score, _) in finished.items()}
        settings["heads"][task] = {"kept": kept, "dev_scores": scores}
        tensors |= finished[kept][1]
    return Trained(labels, tensors, settings)
