"""Fetching models from the Hugging Face hub or from a folder, with errors that say what to do."""

import logging
import os
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import try_to_load_from_cache

from tagwright.models.encoders.download import LONGEST_WINDOW, cannot_load
from tagwright.models.encoders.pieces import PieceCutter


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def from_hub(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained`, which never runs a model's own code. A download shows progress and resumes."""
    # Given a model with no safetensors, transformers would otherwise ask an outside service to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity(logging.ERROR)  # it lists the pretraining heads that we leave behind
    try:
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError, RuntimeError, LookupError) as error:
        raise cannot_load(name, error) from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def load_encoder(name: str, revision: str | None = None) -> tuple[Any, Any]:
    """An encoder with no head, and its tokenizer."""
    model = from_hub(transformers.AutoModel, name, revision=revision, use_safetensors=True, dtype=torch.float32)
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model.eval(), from_hub(transformers.AutoTokenizer, name, revision=revision)


def revision_of(name: str) -> str | None:
    """The commit of a hub model that has been fetched; None for a folder."""
    config = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


def piece_settings(model: Any, tokenizer: Any) -> dict[str, int]:
    # RoBERTa's positions start at 2.
    positions = getattr(model.config, "max_position_embeddings", LONGEST_WINDOW)
    positions -= 2 * hasattr(getattr(model.base_model, "embeddings", None), "padding_idx")
    return {
        "max_length": int(min(LONGEST_WINDOW, tokenizer.model_max_length, positions)),
        "unknown_id": tokenizer.unk_token_id or 0,
        "pad_id": model.config.pad_token_id or 0,
    }


def cutter_of(model: Any, tokenizer: Any) -> PieceCutter:
    return PieceCutter(tokenizer.backend_tokenizer, **piece_settings(model, tokenizer))
