"""A solver's output as groups of entries, each with a process of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices
from eigenshape.search.response import Modelled

MOST_GROUPS = 5
"""More groups fit each entry better, but have fewer data to show what it depends on."""

MOST_CLUSTERED = 200


@dataclass(frozen=True)
class Output:
    """Each of the `models` stands for the entries in one of the `groups`."""

    models: Sequence[Modelled]
    groups: Sequence[Indices]

    @classmethod
    def whole(cls, model: Modelled) -> Self:
        return cls([model], [np.arange(model.posterior.y.shape[1])])

    def changed(self, change: Callable[[Modelled], Modelled]) -> Self:
        return replace(self, models=[change(model) for model in self.models])

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(np.concatenate(self.groups))

    def joined(self, parts: Sequence[Array]) -> Array:
        """All the entries (..., k), from those of each group."""
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)[..., self._order]

    def parted(self, entries: Array) -> list[Array]:
        return [entries] if len(self.groups) == 1 else [entries[..., g] for g in self.groups]

    def moments(self, x: Array) -> tuple[Array, Array]:
        return self._both(model.moments(x) for model in self.models)

    def leave_one_out(self) -> tuple[Array, Array]:
        return self._both(model.leave_one_out() for model in self.models)

    def _both(self, moments: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
        means, deviations = zip(*moments, strict=True)
        return self.joined(means), self.joined(deviations)


def moving_together(y: Array) -> list[Indices]:
    """Groups of the entries of a field (n, k), by their correlation over the results."""
    centred = (y - y.mean(axis=0)).T
    sizes = np.linalg.norm(centred, axis=1, keepdims=True)
    courses = centred / np.where(sizes > 0, sizes, 1)
    sample = courses[:: 1 + len(courses) // MOST_CLUSTERED]
    tree = scipy.cluster.hierarchy.linkage(scipy.spatial.distance.pdist(sample), "ward")
    # Entries that differ only by round-off would be grouped by it.
    tree[:, 2] = tree[:, 2].round(6)
    labels = scipy.cluster.hierarchy.fcluster(tree, MOST_GROUPS, "maxclust")
    centres = np.array([sample[labels == label].mean(axis=0) for label in np.unique(labels)])
    nearest = scipy.cluster.vq.vq(courses, centres)[0]
    return [np.flatnonzero(nearest == label) for label in dict.fromkeys(nearest.tolist())]
