"""Benchmark problems, peer optimisers and scoring: `python -m benchmarks --help`."""
