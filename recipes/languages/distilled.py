"""More labelled text for a language with a small treebank, from an encoder that learnt that treebank.

The teacher is not kept.
"""

import json

import torch

from recipes.build import SEED, Build
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.batches import batched
from tagwright.training.neural.bert import MULTILINGUAL_ENCODER, RATE, new_network
from tagwright.training.neural.encoder_network import EncoderNetwork
from tagwright.training.neural.example import Example

_EPOCHS = 4
_BATCH_PIECES = 300
_LABELLING_BATCH_WORDS = 400


def model_labelled(
    build: Build, lang: str, treebank: list[TaggedSentence], sentences: list[list[str]]
) -> list[TaggedSentence]:
    """`sentences` with the teacher's parts of speech."""
    tags = build.kept(
        f"tags/{lang}.json", lambda: json.dumps(_tags(_teacher(build, lang, treebank), sentences)).encode()
    )
    return [TaggedSentence(*pair) for pair in zip(sentences, json.loads(tags), strict=True)]


def _teacher(build: Build, lang: str, treebank: list[TaggedSentence]) -> EncoderNetwork:
    labels = sorted({tag for sentence in treebank for tag in sentence.tags})
    network = new_network(MULTILINGUAL_ENCODER, {"upos": labels}, {"upos": ("softmax",)}, SEED)
    examples = [Example(sentence.words, {"upos": sentence.tags}) for sentence in treebank]
    network.fit([examples] * _EPOCHS, build.schedule(f"teacher-{lang}", RATE, _BATCH_PIECES))
    return network


def _tags(network: EncoderNetwork, sentences: list[list[str]]) -> list[list[str]]:
    (head,) = network.tagging_heads
    tags = {}
    with torch.inference_mode():
        for batch in batched(sorted(sentences, key=len), len, _LABELLING_BATCH_WORDS):
            best = head.output(network.word_vectors(batch)).argmax(-1).tolist()  # (sentences, longest)
            for words, numbers in zip(batch, best, strict=True):
                tags[tuple(words)] = [head.labels[number] for number in numbers[: len(words)]]
    return [tags[tuple(words)] for words in sentences]
