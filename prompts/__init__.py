"""Prompted LLMs as taggers and as agents."""
