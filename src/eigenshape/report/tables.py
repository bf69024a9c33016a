"""The trials, and the best design's parameters, as rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenshape.report.standing import ON_LIMIT, Standing
from eigenshape.trial import Trial

MOST_ROWS, MOST_CELLS = 2000, 25_000
"""Of the page's table. Past these it keeps the best trials and the latest."""


@dataclass(frozen=True)
class Setting:
    """A parameter of the best design. `places` are its and the reference's, from 0 to 1."""

    name: str
    value: Any
    before: Any
    bounds: tuple[float, float] | None = None
    places: tuple[float, float] = (0, 0)
    stuck: str | None = None


def settings(standing: Standing, trial: Trial) -> list[Setting]:
    space, before = standing.space, (standing.reference or trial).params
    places = zip(*(space.encode(p).tolist() for p in (trial.params, before)), strict=True)
    found = []
    for name in space.names:
        if (p := space.numbers.get(name)) is None:
            found.append(Setting(name, trial.params[name], before[name]))
            continue
        place, earlier = np.clip(next(places), 0, 1).tolist()
        is_last = place >= 1 - ON_LIMIT or trial.params[name] + (p.step or 0) * 0.999 > p.upper
        side = "lower" if place <= ON_LIMIT else "upper" if is_last else None
        stuck = side if p.levels > 2 else None
        bounds = p.lower, p.upper
        found.append(
            Setting(name, trial.params[name], before[name], bounds, (place, earlier), stuck)
        )
    return found


def named_values(standing: Standing, trial: Trial) -> dict[str, Any]:
    """Its objectives, outputs and measures, in that order."""
    values = trial.outputs | trial.measures
    if trial.id not in standing.rows:
        return values
    texts = [objective.text for objective in standing.goals.objectives]
    objectives = dict(zip(texts, standing.objectives(trial).tolist(), strict=True))
    return objectives | values | objectives


@dataclass(frozen=True)
class TrialTable:
    """`names` head each row's values; the parameters follow them."""

    names: list[str]
    rows: list[tuple[Trial, dict[str, Any], list[str]]]


def trial_table(standing: Standing, folder: Path) -> TrialTable:
    values = [named_values(standing, trial) for trial in standing.trials]
    texts = [objective.text for objective in standing.goals.objectives]
    names = list(dict.fromkeys([*texts, *(name for row in values for name in row)]))
    room = min(MOST_ROWS, max(MOST_CELLS // (len(names) + len(standing.space.names)), 20))
    wanted = [t for t in (standing.shown, standing.reference) if t] + standing.front
    kept = list(dict.fromkeys(t.id for t in [*wanted, *reversed(standing.trials)]))[:room]
    return TrialTable(
        names, [(standing.trials[i], values[i], _logs(folder, i)) for i in sorted(kept)]
    )


def _logs(folder: Path, trial_id: int) -> list[str]:
    """Relative to the study's folder, so that a forwarded page shows no path of this machine."""
    found = folder.glob(f"trials/{trial_id:04d}/*.log")
    return sorted(path.relative_to(folder).as_posix() for path in found)[:4]
