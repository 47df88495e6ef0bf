"""Keeping our libraries from reporting to their makers."""

import os
import sys


def switch_off_telemetry() -> None:
    """Each library reads its variable as it is imported. Worker processes inherit them."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # The user's program may have imported them already.
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
    if hub_settings := sys.modules.get("huggingface_hub.constants"):
        hub_settings.HF_HUB_DISABLE_TELEMETRY = True  # type: ignore[attr-defined]
