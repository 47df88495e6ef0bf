"""The commands that list, fetch and train models, and fetch their data."""
