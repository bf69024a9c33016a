"""Finished runs: one JSON line each, in one file an optimiser."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.optimisers import PEERS

KEPT = Path(__file__).with_name("results")


@dataclass(frozen=True)
class Run:
    optimiser: str
    problem: str
    seed: int
    budget: int
    versions: dict[str, str]
    cpu_s_per_proposal: float
    failed: int
    # In call order: the cost, a list of costs, or None where the design failed or is infeasible.
    values: list[float | list[float] | None]


def read(folder: Path) -> list[Run]:
    lines = (
        line for file in sorted(folder.glob("*.jsonl")) for line in file.read_text().splitlines()
    )
    return [Run(**json.loads(line)) for line in lines]


def with_kept_peers(folder: Path) -> list[Run]:
    """A folder's runs, after the peers' runs that the project keeps."""
    if folder.resolve() == KEPT.resolve():
        return read(KEPT)
    return [run for run in read(KEPT) if run.optimiser in PEERS] + read(folder)


def append(folder: Path, run: Run) -> None:
    line = json.dumps(asdict(run), separators=(",", ":")) + "\n"
    # One unbuffered write, so that lines from several processes do not mix.
    with (folder / f"{run.optimiser}.jsonl").open("ab", buffering=0) as file:
        file.write(line.encode())
