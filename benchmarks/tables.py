"""The results as Markdown tables. A number in brackets after a name counts its seeds."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from benchmarks.optimisers import PEERS, SHARE_OF_ROUNDS, WORKERS
from benchmarks.problems import CASES, GROUPS, SCALAR_GROUPS
from benchmarks.results import Run
from benchmarks.scores import Series, best_peer, gather, geometric_mean, runs_to_reach, saving

Row = Sequence[object]


def markdown(title: str, header: Row, rows: Iterable[Row]) -> str:
    """Nothing if there are no rows."""

    def line(row: Row) -> str:
        cells = (f"{cell:.5g}" if isinstance(cell, float) else str(cell) for cell in row)
        return f"| {' | '.join(cells)} |\n"

    body = "".join(map(line, rows))
    return body and f"### {title}\n\n{line(header)}{line(['---'] * len(header))}{body}\n"


def duel(problem: str, ours: Series, rival: Series) -> Row:
    sign = -1 if CASES[problem].worst_costs else 1
    return [
        problem,
        ours,
        sign * ours.median[len(ours.median) // 2 - 1],
        sign * ours.median[-1],
        rival,
        sign * rival.median[-1],
        runs_to_reach(ours.median, rival.median[-1]) or "never",
        f"{saving(ours.median, rival.median):.2f}x",
    ]


def duel_header(budget: int) -> Row:
    reached = [f"At {budget // 2}", f"At {budget}"]
    return ["Problem", "Ours", *reached, "Rival", f"Rival at {budget}", "Runs to match", "Saving"]


def against_peers(
    runs: list[Run], problems: Iterable[str], budget: int
) -> Iterator[tuple[str, Series, Series]]:
    for problem in problems:
        found = gather(runs, problem, budget)
        if rival := best_peer(found):
            yield from ((problem, s, rival) for s in found.values() if s.is_ours_in_series)


def savings_summary(duels: list[tuple[str, Series, Series]], size: int) -> Iterator[Row]:
    savings: dict[str, list[float]] = {}
    for _, ours, rival in duels:
        savings.setdefault(ours.optimiser, []).append(saving(ours.median, rival.median))
    for name, found in savings.items():
        yield name, f"{len(found)} of {size}", f"{geometric_mean(found):.2f}x", f"{min(found):.2f}x"


def savings(runs: list[Run], budget: int) -> Iterator[str]:
    summary = []
    for group in SCALAR_GROUPS:
        duels = list(against_peers(runs, GROUPS[group], budget))
        title = f"Against the best peer: {group.replace('_', ' ')} problems"
        yield markdown(title, duel_header(budget), (duel(*each) for each in duels))
        summary += [(group, *row) for row in savings_summary(duels, len(GROUPS[group]))]
    yield markdown("Savings", ["Group", "Ours", "Problems", "Geometric mean", "Worst"], summary)


def goals(runs: list[Run], budget: int) -> Iterator[str]:
    for title, problems in {
        "Under constraints": ["naca22_limits"],
        "Two objectives, by hypervolume": ["naca22_front", "bracket24_front"],
    }.items():
        duels = against_peers(runs, problems, budget)
        yield markdown(title, duel_header(budget), (duel(*each) for each in duels))


def field_rows(runs: list[Run], budget: int) -> Iterator[Row]:
    scalar = gather(runs, "hole30", budget)
    for name, ours in gather(runs, "hole30_field", budget).items():
        if not ours.is_peer and name in scalar:
            yield duel("hole30_field", ours, scalar[name])


def worker_rows(runs: list[Run], budget: int) -> Iterator[Row]:
    rounds = int(SHARE_OF_ROUNDS * budget)
    for problem in CASES:
        serial = gather(runs, problem, budget)
        for name, batched in gather(runs, problem, WORKERS * rounds).items():
            if "_4_workers" in name and (alone := serial.get(name.replace("_4_workers", ""))):
                by_round, level = batched.median[WORKERS - 1 :: WORKERS], alone.median[-1]
                needed = runs_to_reach(by_round, level) or f"over {rounds}"
                yield problem, alone, level, batched, by_round[-1], needed


def failure_rows(runs: list[Run], budget: int) -> Iterator[Row]:
    optimum = CASES["choke16"].optimum
    for series in gather(runs, "choke16", budget).values():
        excess = series.curves[:, -1] / optimum - 1
        failed = [run.values[:budget].count(None) for run in series.runs]
        yield series, f"{np.median(excess):.3%}", f"{excess.max():.3%}", np.median(failed)


def final_rows(runs: list[Run], budget: int) -> Iterator[Row]:
    for problem, case in CASES.items():
        sign = -1 if case.worst_costs else 1
        peers = [series for series in gather(runs, problem, budget).values() if series.is_peer]
        if ranked := sorted(peers, key=lambda series: series.median[-1]):
            yield problem, ", ".join(f"{peer} {sign * peer.median[-1]:.5g}" for peer in ranked)


def version_rows(runs: list[Run]) -> Iterator[Row]:
    for name in sorted({run.optimiser for run in runs}, key=lambda name: (name in PEERS, name)):
        own = [run for run in runs if run.optimiser == name]
        versions = sorted({" ".join(pair) for run in own for pair in run.versions.items()})
        seconds = np.median([run.cpu_s_per_proposal for run in own])
        yield name, ", ".join(versions), len(own), f"{seconds:.2g}"


def all_tables(runs: list[Run], budget: int, peers: bool) -> Iterator[str]:
    yield from savings(runs, budget)
    yield from goals(runs, budget)
    yield markdown("A field against its peak alone", duel_header(budget), field_rows(runs, budget))
    last_round = f"After {int(SHARE_OF_ROUNDS * budget)} rounds"
    yield markdown(
        "Four workers against one",
        ["Problem", "Serial", f"After {budget} rounds", "Batched", last_round, "Rounds to match"],
        worker_rows(runs, budget),
    )
    yield markdown(
        "A third of the box fails, and the optimum is on its edge",
        ["Optimiser", "Above the optimum, median", "Worst seed", "Failed runs, median"],
        failure_rows(runs, budget),
    )
    if peers:
        yield markdown("Every peer", ["Problem", f"Median at {budget}"], final_rows(runs, budget))
        header = ["Optimiser", "Versions", "Studies", "CPU s a proposal, median"]
        yield markdown("Versions", header, version_rows(runs))
