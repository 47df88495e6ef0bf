"""How ONNX Runtime is started."""

import ctypes
from pathlib import Path
from typing import Any

import onnxruntime

from tagwright.decoding.compiled import Array
from tagwright.decoding.threads import renew_after_fork


class Session:
    """A graph that is ready to run, in this process and in any that is forked from it."""

    def __init__(self, model: Path | bytes, threads: int) -> None:
        """`threads` share each batch. That suits a large network; a small one runs sooner with a batch on each core."""
        self._model = model
        self._threads = threads
        self._running = self._start()
        renew_after_fork(self._abandon)

    def run(self, outputs: list[str] | None, inputs: dict[str, Array]) -> Any:
        if self._running is None:
            self._running = self._start()
        return self._running.run(outputs, inputs)

    def _start(self) -> Any:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Left to itself it takes every core of the host, whatever this process may use, and spins on them.
        options.intra_op_num_threads = self._threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # On a processor the fused form takes nine times as long as an addition and a plain layer norm.
        unfused = ["SkipLayerNormFusion"]
        return onnxruntime.InferenceSession(self._model, options, ["CPUExecutionProvider"], disabled_optimizers=unfused)

    def _abandon(self) -> None:
        """The session's threads stayed in the parent. Running it would wait for them, and so would freeing it."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._running))
        self._running = None
