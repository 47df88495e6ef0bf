"""How ONNX Runtime is started."""

import os
from pathlib import Path

import onnxruntime


def new_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Left to itself it takes every core of the host, whatever this process may use, and spins on them.
    options.intra_op_num_threads = _threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # On a processor the fused form takes nine times as long as an addition and a plain layer norm.
    unfused = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=unfused)


def _threads() -> int:
    """0 leaves the choice to the runtime."""
    stated = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if stated.isdecimal():
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
