"""The `mini` family: a small bundled transformer."""
