"""Recipes for the segmenter's model of sentence ends, and for the bundled models of languages other than English."""
