"""Running a downloaded transformer over words: in 8 bits on ONNX Runtime, or in torch where there is a GPU."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from tagwright.decoding.compiled import Array
from tagwright.decoding.threads import usable_cores
from tagwright.errors import TagwrightError, needs_extra
from tagwright.io.atomic import staged
from tagwright.models.encoders.pieces import PieceCutter
from tagwright.models.encoders.session import Session
from tagwright.text.normalise import readable

# Each gives a network from (piece ids, mask) to (windows, pieces, outputs), its tokenizer, and facts to keep beside it.
TorchBuilder = Callable[[], tuple[Any, Any, dict[str, Any]]]
# This one gives an ONNX model with no torch, or None for a kind of encoder that only torch can read.
GraphBuilder = Callable[[], tuple[Any, Tokenizer, dict[str, Any]] | None]
_EXPORT_VERSION = 3
# On a processor, a batch's activations then stay in its cache.
_CPU_BATCH_PIECES, _GPU_BATCH_PIECES = 512, 16_384
_LOADED: WeakValueDictionary[str, "Engine"] = WeakValueDictionary()


class Engine:
    """Gives a network's outputs at the first piece of each word."""

    def __init__(
        self, run: Callable[[Array, Array], Array], tokenizer: Tokenizer, facts: dict[str, Any], batch_pieces: int
    ) -> None:
        self.facts = facts
        self._run = run
        self._batch_pieces = batch_pieces
        self.cutter = PieceCutter(tokenizer, **facts["pieces"])

    def word_outputs(self, sentences: list[list[str]]) -> Array:
        """(words, outputs)."""
        outputs = np.empty((sum(map(len, sentences)), self.facts["outputs"]), np.float32)
        for batch in self.cutter.batches(sentences, self._batch_pieces):
            outputs[batch.words] = self._run(batch.ids, batch.mask)[batch.first_pieces]
        return outputs

    def word_scores(self, sentences: list[list[str]]) -> Array:
        """As `word_outputs`, for the words as our own models read them."""
        return self.word_outputs(list(map(readable, sentences)))


def export_folder(identity: object) -> Path:
    digest = hashlib.sha256(json.dumps([_EXPORT_VERSION, identity]).encode()).hexdigest()[:24]
    return Path(os.environ.get("TAGWRIGHT_CACHE") or user_cache_path("tagwright")) / "encoders" / digest


def source_identity(name: str) -> object:
    """A hub model's name; for a folder, also when its files last changed."""
    folder = Path(name)
    if not folder.is_dir():
        return name
    return [str(folder.resolve()), max((each.stat().st_mtime_ns for each in folder.iterdir()), default=0)]


def load_engine(identity: object, in_torch: TorchBuilder, as_graph: GraphBuilder = lambda: None) -> Engine:
    """One for each identity while it is in use, so that a model's tasks share it."""
    folder = export_folder(identity)
    device = _device()
    key = f"{folder.resolve()} {device}"
    if (engine := _LOADED.get(key)) is not None:
        return engine
    if device:
        engine = _torch_engine(in_torch, device)
    else:
        _export_once(folder, in_torch, as_graph)
        engine = _onnx_engine(folder)
    _LOADED[key] = engine
    return engine


def _device() -> str | None:
    """Torch's device, or None for ONNX Runtime. Torch is slow to import, so it is asked only if a GPU is likely."""
    if named := os.environ.get("TAGWRIGHT_TORCH_DEVICE"):
        return named
    may_have_gpu = shutil.which("nvidia-smi") or sys.platform == "darwin"
    if not (may_have_gpu and find_spec("torch") and find_spec("transformers")):
        return None
    from tagwright.models.encoders.hub import best_device

    return None if best_device() == "cpu" else best_device()


def _torch_engine(build: TorchBuilder, device: str) -> Engine:
    with needs_extra("neural", "TAGWRIGHT_TORCH_DEVICE"):
        import torch

        network, tokenizer, facts = build()
    network.to(device)

    def run(ids: Array, mask: Array) -> Array:
        with torch.inference_mode():
            return np.asarray(network(*(torch.from_numpy(each).to(device) for each in (ids, mask))).cpu())

    return Engine(run, tokenizer.backend_tokenizer, facts, _CPU_BATCH_PIECES if device == "cpu" else _GPU_BATCH_PIECES)


def _export_once(folder: Path, in_torch: TorchBuilder, as_graph: GraphBuilder) -> None:
    """The folder appears only when it is whole, so an interrupted export is simply made again."""
    if folder.is_dir():
        return
    import onnx

    from tagwright.models.encoders.quantise import CALIBRATION_TEXT, quantise

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):  # several workers may start at once
        if folder.is_dir():
            return
        for leftover in folder.parent.glob(f".{folder.name}.*"):
            shutil.rmtree(leftover, ignore_errors=True)
        print("Fetching the encoder and preparing it for this processor; this happens once.", file=sys.stderr)
        model, tokenizer, facts = as_graph() or _traced(in_torch)
        cutter = PieceCutter(tokenizer, **facts["pieces"])
        sample = cutter.pad(cutter.cut([CALIBRATION_TEXT.split()])[:1])
        quantise(model, {"ids": sample.ids, "mask": sample.mask})
        with staged(folder) as stage:
            onnx.save(model, stage / "model.onnx")
            tokenizer.save(str(stage / "tokenizer.json"))
            (stage / "facts.json").write_text(json.dumps(facts), encoding="utf-8")


def _traced(build: TorchBuilder) -> tuple[Any, Tokenizer, dict[str, Any]]:
    with needs_extra("neural", "Preparing this kind of encoder"):
        from tagwright.models.encoders.export import trace

        network, tokenizer, facts = build()
    return trace(network), tokenizer.backend_tokenizer, facts


def _onnx_engine(folder: Path) -> Engine:
    try:
        facts = json.loads((folder / "facts.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        session = Session(folder / "model.onnx", usable_cores())
    except Exception as error:  # both libraries raise bare Exceptions
        raise TagwrightError(
            f"The export in {folder} is damaged. Delete that folder, and it will be made again."
        ) from error

    def run(ids: Array, mask: Array) -> Array:
        return np.asarray(session.run(None, {"ids": ids, "mask": mask})[0])

    return Engine(run, tokenizer, facts, _CPU_BATCH_PIECES)
