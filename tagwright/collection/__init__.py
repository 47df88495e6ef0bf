"""Many texts: reading them, tagging them here or on workers, keeping the tags, and answering questions."""
