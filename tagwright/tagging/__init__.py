"""The tagger, loading by name, explanations and bulk runs."""
