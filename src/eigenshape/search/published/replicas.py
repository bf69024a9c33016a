"""Replication: a wanted point that is no real shape shares the fate of its pre-image.

Replicas live in the method's state and in the evidence that its models see, never among the trials.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.published.axes import Axes
from eigenshape.search.situation import Situation

type Replicas = Mapping[str, Mapping[str, Any]]
"""For a trial's id, the points that were `wanted` and `built`."""


def still_valid(situation: Situation, designs: Designs, axes: Axes) -> dict[str, Any]:
    """The stored replicas, without those whose trial has moved, as it does in a new basis."""
    valid = {}
    for key, replica in situation.state.get("replicas", {}).items():
        row, built = designs.row_of(situation.trials[int(key)]), replica["built"]
        if row is not None and len(built) == len(axes.indices) and np.allclose(axes(row), built):
            valid[key] = replica
    return valid


def replicated(
    situation: Situation, designs: Designs, evidence: Evidence, axes: Axes, replicas: Replicas
) -> Evidence:
    """The evidence with each replica as a result, a failure or a run under way, like its trial."""

    def copies(ids: Indices, rows: Array) -> tuple[Indices, Array]:
        """Which of the rows to take, and the rows followed by their replicas."""
        sources = [place for place, trial_id in enumerate(ids) if str(trial_id) in replicas]
        wanted = [replicas[str(ids[place])]["wanted"] for place in sources]
        added = axes.rows(np.reshape(wanted, (len(sources), len(axes.indices))), rows[sources])
        return np.array([*range(len(ids)), *sources], dtype=int), np.vstack([rows, added])

    waiting = {
        trial.id: row
        for trial in situation.trials
        if trial.state == "pending" and not trial.excluded
        if (row := designs.row_of(trial)) is not None
    }
    results, rows = copies(evidence.ids, evidence.rows)
    failures, failed = copies(evidence.failed_ids, evidence.failed)
    return replace(
        evidence,
        ids=evidence.ids[results],
        rows=rows,
        values={name: entries[results] for name, entries in evidence.values.items()},
        costs=evidence.costs[results],
        readings=evidence.readings[results],
        violation=evidence.violation[results],
        failed_ids=evidence.failed_ids[failures],
        failed=failed,
        pending=copies(
            np.array(list(waiting), dtype=int),
            np.reshape(list(waiting.values()), (len(waiting), rows.shape[1])),
        )[1],
    )
