"""What the English models learn from, beyond the treebanks as they are."""
