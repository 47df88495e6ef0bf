"""The measurements behind the docs. Run each on a quiet machine, as `python -m benchmarks.NAME`."""
