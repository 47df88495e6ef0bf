"""Teaching new entity types: an LLM labels a few sentences, and a local model learns from them."""
