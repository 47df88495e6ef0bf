"""The commands that score taggers, prompts and agents."""
