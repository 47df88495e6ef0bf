"""What can be asked of a collection. Each question says which tags it needs, and counts what they show."""
