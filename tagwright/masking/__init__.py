"""Replacing personal data with placeholders, and putting it back."""
