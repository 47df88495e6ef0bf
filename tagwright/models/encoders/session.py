"""How ONNX Runtime is started."""

from pathlib import Path

import onnxruntime

from tagwright.decoding.threads import usable_cores


def new_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Left to itself it takes every core of the host, whatever this process may use, and spins on them.
    options.intra_op_num_threads = usable_cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # On a processor the fused form takes nine times as long as an addition and a plain layer norm.
    unfused = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=unfused)
