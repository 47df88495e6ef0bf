"""A model on disk: its card, its weights, and hashes of the sentences that it learnt from."""

import hashlib
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.models.card import CARD_FILE, Card, damaged

Tensors = dict[str, NDArray[Any]]
WEIGHTS_FILE = "weights.safetensors"
SENTENCES_FILE = "sentences.safetensors"
# A tuned chat model has a peft adapter for its weights, and the prompt that it was tuned on.
TUNED_TEMPLATE = "tuned.jinja"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
_OWN_FILES = {CARD_FILE, WEIGHTS_FILE, SENTENCES_FILE, TUNED_TEMPLATE, ADAPTER_WEIGHTS, "adapter_config.json"}


def pack_words(words: list[str]) -> NDArray[np.uint8]:
    """Strings as a tensor: compressed JSON."""
    return np.frombuffer(zlib.compress(json.dumps(words, separators=(",", ":")).encode(), 9), np.uint8)


def unpack_words(tensor: NDArray[np.uint8]) -> list[str]:
    words: list[str] = json.loads(zlib.decompress(tensor.tobytes()))
    return words


def sentence_hashes(sentences: Iterable[list[str]]) -> NDArray[np.uint32]:
    """One for each sentence, whatever its case and however it was split into words."""
    texts = ("".join(words).casefold().encode("utf-8", "surrogatepass") for words in sentences)
    return np.fromiter(map(zlib.crc32, texts), np.uint32)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_checked(folder: Path, card: Card, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise damaged(folder, f"{name}: {error.strerror}") from error
    if checksum(content) != card.checksums.get(name):
        raise damaged(folder, f"{name} does not match the checksum on its card")
    return content


def read_tensors(folder: Path, card: Card, name: str = WEIGHTS_FILE) -> Tensors:
    return safetensors.numpy.load(read_checked(folder, card, name))


def write_tensors(folder: Path, card: Card, name: str, tensors: Tensors) -> None:
    content = safetensors.numpy.save({key: np.ascontiguousarray(tensor) for key, tensor in tensors.items()})
    (folder / name).write_bytes(content)
    card.checksums[name] = checksum(content)


def write_sentences(folder: Path, card: Card, sentences: list[list[str]]) -> None:
    write_tensors(folder, card, SENTENCES_FILE, {"hashes": np.unique(sentence_hashes(sentences))})


def learnt_sentences(folder: Path, card: Card, sentences: list[list[str]]) -> NDArray[np.bool_]:
    """(sentences,): whether each was in the model's training data."""
    return np.isin(sentence_hashes(sentences), read_tensors(folder, card, SENTENCES_FILE)["hashes"])


def check_destination(folder: Path, overwrite: bool) -> None:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / CARD_FILE).is_file():
        raise TagwrightError(f"{folder} exists and is not a model folder. Name a new folder with --out.")
    if not overwrite:
        raise TagwrightError(f"{folder} already holds a model. Name a new folder, or pass --overwrite.")
    if others := sorted({each.name for each in folder.iterdir()} - _OWN_FILES):
        raise TagwrightError(f"{folder} also holds {others[0]}, which would be lost. Move it, or name a new folder.")
