"""The trainers, and the recipes of the bundled models."""
