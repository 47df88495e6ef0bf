"""Tagging by prompt: examples, reply formats and their parsers."""
