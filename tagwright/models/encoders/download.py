"""A public encoder's files, from the Hugging Face hub or a folder, read with no torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from tagwright.errors import TagwrightError
from tagwright.models.encoders.graph import EncoderWeights, can_write

LONGEST_WINDOW = 512
_CONFIG, _WEIGHTS, _TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
# What the first BERT checkpoints call a layer norm's weights.
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


def cannot_load(name: str, error: Exception) -> TagwrightError:
    cause = " ".join(str(error).split())[:160]
    if Path(name).is_dir():
        return TagwrightError(
            f"Cannot load the model in {name}: {cause}. It needs a config, a tokenizer and safetensors weights."
        )
    return TagwrightError(
        f"Cannot get {name} from the Hugging Face hub ({cause}). Check the name and the network. To work offline, run "
        "`tagwright models pull` while online, or name a folder that holds the model (for bert, in TAGWRIGHT_ENCODER)."
    )


def read_encoder(name: str, revision: str | None) -> tuple[EncoderWeights, Tokenizer, dict[str, int]] | None:
    """Its weights, its tokenizer and the settings of a `PieceCutter`. None if only `transformers` can read it."""
    try:
        config_file = _file(name, _CONFIG, revision)
        config = json.loads(config_file.read_bytes()) if config_file else {}
        if not can_write(config):
            return None
        tokenizer_file = _file(name, _TOKENIZER, revision)
        weights_file = _file(name, _WEIGHTS, revision)
        if not (tokenizer_file and weights_file):
            return None
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        stored = safetensors.numpy.load_file(weights_file)
    except TypeError:  # numpy has no bfloat16
        return None
    except Exception as error:  # the three libraries have no narrower kind in common
        raise cannot_load(name, error) from error
    tensors = {_plain_name(key): tensor.astype(np.float32, copy=False) for key, tensor in stored.items()}
    weights = EncoderWeights(config, tensors)
    pieces = {
        "max_length": min(LONGEST_WINDOW, len(weights.positions)),
        "unknown_id": _unknown_id(tokenizer),
        "pad_id": config.get("pad_token_id") or 0,
    }
    return weights, tokenizer, pieces


def _file(name: str, file: str, revision: str | None) -> Path | None:
    """None if the model has no such file. A download shows progress and resumes."""
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except RemoteEntryNotFoundError:
        return None


def _plain_name(key: str) -> str:
    layer, _, part = key.removeprefix("roberta.").removeprefix("bert.").rpartition(".")
    return f"{layer}.{_OLD_NAMES.get(part, part)}"


def _unknown_id(tokenizer: Any) -> int:
    return int(tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]") or 0)
