"""Cards, model folders, the families of tagger and the bundled weights."""
