"""Running a transformer over words: in 8 bits on ONNX Runtime, or in torch where there is a GPU."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime
from filelock import FileLock
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from tagwright.decoding.compiled import Array
from tagwright.errors import TagwrightError
from tagwright.models.encoders.builder import Builder
from tagwright.models.encoders.pieces import PieceCutter, Window

_EXPORT_VERSION = 1
# A batch's activations then stay in the processor's cache.
_BATCH_PIECES = {"cpu": 512, "gpu": 16_384}
_LOADED: WeakValueDictionary[str, "Engine"] = WeakValueDictionary()


class Engine:
    """Gives a network's outputs at the first piece of each word."""

    def __init__(
        self,
        run: Callable[[Array, Array], Array],
        tokenizer: Tokenizer,
        facts: dict[str, Any],
        batch_pieces: int,
    ) -> None:
        self.facts, self._run, self._batch_pieces = facts, run, batch_pieces
        self._cutter = PieceCutter(tokenizer, **facts["pieces"])

    def word_outputs(self, sentences: list[list[str]]) -> Array:
        """(words, outputs). Windows of a length go together, so that little is padding."""
        outputs = np.empty((sum(map(len, sentences)), self.facts["outputs"]), np.float32)
        batches: list[list[Window]] = []
        for window in sorted(self._cutter.cut(sentences), key=lambda window: -len(window.pieces)):
            longest = len(batches[-1][0].pieces) if batches else self._batch_pieces
            if (
                not batches
                or longest * (len(batches[-1]) + 1) > self._batch_pieces
                or 4 * len(window.pieces) < 3 * longest
            ):
                batches.append([])
            batches[-1].append(window)
        for batch in batches:
            for window, rows in zip(batch, self._run(*self._cutter.pad(batch)), strict=True):
                outputs[window.first_word : window.first_word + len(window.positions)] = rows[window.positions]
        return outputs


def export_folder(identity: object) -> Path:
    digest = hashlib.sha256(json.dumps([_EXPORT_VERSION, identity]).encode()).hexdigest()[:24]
    return Path(os.environ.get("TAGWRIGHT_CACHE") or user_cache_path("tagwright")) / "encoders" / digest


def source_identity(name: str) -> object:
    """A hub model's name; for a folder, also when its files last changed."""
    folder = Path(name)
    return (
        [str(folder.resolve()), max((each.stat().st_mtime_ns for each in folder.iterdir()), default=0)]
        if folder.is_dir()
        else name
    )


def load_engine(identity: object, build: Builder) -> Engine:
    """One for each identity while it is in use, so that a model's tasks share it."""
    folder, device = export_folder(identity), _device()
    key = f"{folder} {device}"
    if (engine := _LOADED.get(key)) is None:
        engine = _LOADED[key] = _torch_engine(build, device) if device else _onnx_engine(folder, build)
    return engine


def _device() -> str | None:
    """Torch's device, or None for ONNX Runtime. Torch is slow to import, so it is asked only if a GPU is likely."""
    if named := os.environ.get("TAGWRIGHT_TORCH_DEVICE"):
        return named
    if not shutil.which("nvidia-smi") and sys.platform != "darwin":
        return None
    from tagwright.models.encoders.hub import best_device

    return None if best_device() == "cpu" else best_device()


def _torch_engine(build: Builder, device: str) -> Engine:
    import torch

    network, tokenizer, facts = build()
    network.to(device)

    def run(ids: Array, mask: Array) -> Array:
        with torch.inference_mode():
            return np.asarray(network(*(torch.from_numpy(each).to(device) for each in (ids, mask))).cpu())

    return Engine(run, tokenizer.backend_tokenizer, facts, _BATCH_PIECES["cpu" if device == "cpu" else "gpu"])


def _onnx_engine(folder: Path, build: Builder) -> Engine:
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):  # several workers may start at once
            if not folder.is_dir():
                from tagwright.models.encoders.export import export

                export(build, folder)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Left to itself it takes every core of the host, whatever this process may use, and spins on them.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or cores)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        facts = json.loads((folder / "facts.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        session = onnxruntime.InferenceSession(folder / "model.onnx", options, providers=["CPUExecutionProvider"])
    except Exception as error:  # both libraries raise bare Exceptions
        raise TagwrightError(
            f"The export in {folder} is damaged. Delete that folder, and it will be made again."
        ) from error
    return Engine(partial(_run_session, session), tokenizer, facts, _BATCH_PIECES["cpu"])


def _run_session(session: Any, ids: Array, mask: Array) -> Array:
    return np.asarray(session.run(None, {"ids": ids, "mask": mask})[0])
