"""The published experiments. Each module has `JOBS`, and `report` for their results."""
