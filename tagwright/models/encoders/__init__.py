"""Taggers built on transformer encoders."""
