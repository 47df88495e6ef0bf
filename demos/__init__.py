"""Demonstrations of the product."""
