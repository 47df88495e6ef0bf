"""The measures that make up a system's row of results."""
