"""Finding things in tagged text."""
