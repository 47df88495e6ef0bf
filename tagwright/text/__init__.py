"""Words, sentences, normalising and scripts."""
