"""What the benchmarks share: their text, their processes and the peers."""
