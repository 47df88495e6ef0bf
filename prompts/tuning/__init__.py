"""Tuning a small chat model to tag."""
