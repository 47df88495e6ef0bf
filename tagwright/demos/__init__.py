"""Demonstrations: the main job from end to end, and jobs broken into steps that the tools can do."""

from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
