"""What pretrained encoders know about single words, as clusters for the CRF and the MEMM."""

import json
from pathlib import Path

import numpy as np
import regex
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from recipes.build import SEED, Build
from tagwright.decoding.compiled import Array
from tagwright.models.classical.lexicon import Lexicon

ROBERTA = "FacebookAI/roberta-base"
UNCASED = "google-bert/bert-base-uncased"
MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
XLM_ROBERTA = "FacebookAI/xlm-roberta-base"
_OPENING_MARKS = {ROBERTA: "Ġ", XLM_ROBERTA: "▁"}
_FEWEST_MEMBERS = 4


def whole_word_vectors(encoder: str, letters: str = "[A-Za-z]") -> dict[str, Array]:
    """The input embeddings of an encoder's words in these letters, centred and of length 1, the commonest first."""
    vocabulary = json.loads(Path(hf_hub_download(encoder, "tokenizer.json")).read_bytes())["model"]["vocab"]
    pieces = (
        sorted(vocabulary, key=vocabulary.__getitem__)
        if isinstance(vocabulary, dict)
        else [piece for piece, _ in vocabulary]
    )
    # Some vocabularies mark the pieces that begin a word, and the others mark the rest.
    word = regex.compile(f"{_OPENING_MARKS.get(encoder, '')}({letters}+)")
    rows = {found[1]: row for row, piece in enumerate(pieces) if (found := word.fullmatch(piece))}
    with safe_open(hf_hub_download(encoder, "model.safetensors"), "numpy") as file:
        names = file.keys()
        vectors = file.get_tensor(next(name for name in names if name.endswith("word_embeddings.weight")))[
            list(rows.values())
        ]
    vectors -= vectors.mean(0)
    return dict(zip(rows, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))


def english_clusters(build: Build) -> Lexicon:
    return build.kept_lexicon("clusters-en", lambda: cluster_lexicon(vector_sets(), SEED))


def vector_sets() -> dict[str, dict[str, Array]]:
    """By lower-cased English word: vectors of its small and its capitalised form, of either, and of rarer names."""
    roberta, multilingual = whole_word_vectors(ROBERTA), whole_word_vectors(MULTILINGUAL)
    sets = {"any": whole_word_vectors(UNCASED), "small": {}, "capital": {}, "name": {}}
    for word, vector in roberta.items():
        sets["small" if word.islower() else "capital"].setdefault(word.lower(), vector)
    for word, vector in multilingual.items():
        if word[0].isupper() and len(word) > 2:
            sets["name"].setdefault(word.lower(), vector)
    return sets


def script_vector_sets(script: str) -> dict[str, dict[str, Array]]:
    """For a script with no capitals."""
    letters = rf"\p{{Script={script}}}"
    return {
        "any": whole_word_vectors(XLM_ROBERTA, letters),
        "small": whole_word_vectors(MULTILINGUAL, letters),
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


def cluster_lexicon(sets: dict[str, dict[str, Array]], seed: int) -> Lexicon:
    rng, words = (
        np.random.default_rng(seed),
        list(dict.fromkeys(word for vectors in sets.values() for word in vectors)),
    )
    rows = {word: row for row, word in enumerate(words)}
    columns = {}
    for name, vectors in sets.items():
        table = principal_components(np.array(list(vectors.values())), 128)
        # Few components keep the broad kinds of word; many tell topics apart.
        for count, components in ((48, 24), (255, 48), (1000, 128)):
            if len(vectors) < _FEWEST_MEMBERS * count:
                break
            column = columns[f"{name}{count}"] = np.zeros(len(words), np.uint16)
            column[[rows[word] for word in vectors]] = spherical_k_means(table[:, :components], count, rng)
    return Lexicon(words, columns, [""])
