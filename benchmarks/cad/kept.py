"""Finished runs of these benchmarks, one JSON line each."""

import json
from pathlib import Path

RESULTS = Path(__file__).with_name("results")


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def append(path: Path, run: dict) -> None:
    with path.open("a") as file:
        file.write(json.dumps(run, separators=(",", ":")) + "\n")
