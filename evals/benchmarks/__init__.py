"""The measurements behind the docs. Run each on a quiet machine, as `python -m tagwright.evals.benchmarks.NAME`."""
