"""Choosing and grouping a table's rows by their cells."""
