"""CPU seconds that a study adds to CAD's own: python -m benchmarks.cad.overhead"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import eigenshape as es
from benchmarks.problems.curves import bumps

AXIS = np.linspace(0, 1, 300)
TRIALS = 30


def seconds(action: Callable[[], object]) -> str:
    start = time.process_time()
    action()
    return f"{time.process_time() - start:.2f}"


def measure(folder: Path, parameters: int, exports: int) -> None:
    waves, rng = bumps(AXIS, parameters, 2 / parameters), np.random.default_rng(0)
    bounds = {f"x{i}": (-0.1, 0.1) for i in range(parameters)}

    def outline(p):
        return np.c_[AXIS, np.exp(waves @ list(p.values()))]

    def drawn(count):
        rows = rng.uniform(-0.1, 0.1, (count, parameters))
        return [dict(zip(bounds, row, strict=True)) for row in rows]

    pairs = [(p, folder / f"{index}.csv") for index, p in enumerate(drawn(exports))]
    for p, path in pairs:
        np.savetxt(path, outline(p), delimiter=",")
    shape = es.Exports(pairs) if exports else outline
    problem = es.Problem(bounds, shape=shape, minimize="cost", builds=es.Builds(slow=True))

    def opened():
        return es.Study(folder / "study", problem)

    start, study = seconds(opened), opened()
    designs = [p for p, _ in pairs[:TRIALS]] or drawn(TRIALS)
    study.add_many([(p, {"cost": outline(p)[:, 1].std()}) for p in designs])
    first, later = seconds(study.ask), seconds(study.ask)
    kind = f"{exports} exported files" if exports else "slow CAD"
    print(f"{parameters} parameters, {kind}: start {start}, reopen {seconds(opened)}, ", end="")
    print(f"first proposal {first}, next {later}")


if __name__ == "__main__":
    for size in [(20, 0), (100, 0), (20, 2000)]:
        with TemporaryDirectory() as name:
            measure(Path(name), *size)
