"""What pretrained encoders know about single words, as clusters for the CRF and vectors for the BiLSTM."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from tagwright.classical.lexicon import Lexicon
from tagwright.compiled import Array

ROBERTA = "FacebookAI/roberta-base"
UNCASED = "google-bert/bert-base-uncased"
MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


def whole_word_vectors(encoder: str) -> dict[str, Array]:
    """The input embeddings of an encoder's plain words, centred and of length 1, the commonest word first."""
    tokenizer = json.loads(Path(hf_hub_download(encoder, "tokenizer.json")).read_text(encoding="utf-8"))
    with safe_open(hf_hub_download(encoder, "model.safetensors"), "numpy") as file:
        names = file.keys()
        table = file.get_tensor(next(name for name in names if name.endswith("word_embeddings.weight")))
    pieces = sorted(tokenizer["model"]["vocab"].items(), key=lambda item: item[1])
    if encoder == ROBERTA:  # which marks the pieces that begin a word, where the others mark the rest
        pieces = [(piece[1:], row) for piece, row in pieces if piece.startswith("Ġ")]
    rows = {piece: row for piece, row in pieces if piece.isascii() and piece.isalpha()}
    vectors = table[list(rows.values())].astype(np.float32)
    vectors -= vectors.mean(0)
    return dict(zip(rows, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))


def vector_sets() -> dict[str, dict[str, Array]]:
    """By lower-cased word: vectors of its small and its capitalised form, of either, and of rarer names."""
    roberta, multilingual = whole_word_vectors(ROBERTA), whole_word_vectors(MULTILINGUAL)
    return {
        "small": {word: vector for word, vector in roberta.items() if word.islower()},
        "capital": {word.lower(): roberta[word] for word in reversed(roberta) if not word.islower()},
        "any": whole_word_vectors(UNCASED),
        "name": {word.lower(): multilingual[word] for word in reversed(multilingual) if word[0].isupper() and len(word) > 2},
    }


def principal_components(vectors: Array, count: int) -> Array:
    centred = vectors - vectors.mean(0)
    components: Array = centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -count - 1 : -1]
    return components


def spherical_k_means(vectors: Array, count: int, rng: np.random.Generator) -> Array:
    """(words,): each vector's cluster, from 1."""
    points = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    centres = points[rng.choice(len(points), count, replace=False)]
    for _ in range(15):
        nearest: Array = (points @ centres.T).argmax(1)
        centres = np.array([points[nearest == cluster].sum(0) for cluster in range(count)])
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
    return nearest + 1


def cluster_lexicon(seed: int) -> Lexicon:
    sets, rng = vector_sets(), np.random.default_rng(seed)
    sets["capital"], sets["name"] = (dict(reversed(sets[name].items())) for name in ("capital", "name"))
    words = list(dict.fromkeys(word for name in ("any", "small", "capital", "name") for word in sets[name]))
    rows = {word: row for row, word in enumerate(words)}
    columns = {}
    for name, vectors in sets.items():
        table = principal_components(np.array(list(vectors.values())), 128)
        # Few components keep the broad kinds of word; many tell topics apart.
        for count, components in ((48, 24), (255, 48), (1000, 128)):
            column = columns[f"{name}{count}"] = np.zeros(len(words), np.uint16)
            column[[rows[word] for word in vectors]] = spherical_k_means(table[:, :components], count, rng)
    return Lexicon(words, columns, [""])
