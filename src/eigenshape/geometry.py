"""One normal form for every shape that a user may return."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.errors import ShapeError

# An outline is closed if its end gap is no longer than this many of its longest segments.
CLOSING_GAP = 1.5
MAX_NODES = 10_000_000
_KINDS = (
    "A shape is an (m, 2) or (m, 3) array of ordered nodes, a list of them, a dict of them by "
    "label, a shapely geometry, a mesh or the path of a geometry file."
)


class MalformedShape(ShapeError):
    """What was returned is no usable geometry. A shape function that raises is another matter."""


@dataclass(frozen=True, eq=False)
class Part:
    """A curve through `nodes` (m, 2 or 3) in order or, with `faces` (f, 3), a triangle surface.

    `open` says that a curve is known not to close, however near its ends are.
    """

    nodes: Array
    faces: Indices | None = None
    label: str = ""
    open: bool = False

    @cached_property
    def closed(self) -> bool:
        if self.open or self.faces is not None or len(self.nodes) < 3:
            return False
        steps = np.diff(self.nodes, axis=0, append=self.nodes[:1])
        squares = np.einsum("ij,ij->i", steps, steps)
        return bool(squares[-1] <= CLOSING_GAP**2 * squares[:-1].max())

    @cached_property
    def path(self) -> Array:
        """A curve's nodes without repeats, and back to the first if it is closed."""
        nodes = np.concatenate([self.nodes, self.nodes[:1]]) if self.closed else self.nodes
        steps = np.abs(nodes[1:] - nodes[:-1]).sum(axis=1)
        kept = np.concatenate([[True], steps > 1e-12 * steps.max(initial=0)])
        return np.asarray(nodes[kept])

    def refined(self, step: float) -> Self:
        """The same curve, with nodes added so that no segment is longer than `step`."""
        lengths = np.linalg.norm(np.diff(self.path, axis=0), axis=1)
        cuts = np.ceil(lengths / (step or 1)).astype(int)
        marks = np.r_[0, np.cumsum(cuts)]
        nodes = [np.interp(np.arange(marks[-1] + 1), marks, axis) for axis in self.path.T]
        return replace(self, nodes=np.column_stack(nodes), open=not self.closed)


@dataclass(frozen=True, eq=False, repr=False)
class Geometry:
    """Curves, or triangle surfaces. Parts that share a label are one region."""

    parts: tuple[Part, ...]

    @classmethod
    def of(cls, parts: Iterable[Part]) -> Self:
        listed = tuple(parts)
        if not listed:
            raise ShapeError("The shape is empty.")
        if len({(part.nodes.shape[1], part.faces is None) for part in listed}) > 1:
            raise MalformedShape(
                "The parts of a shape must be all 2-D, all 3-D curves or all meshes."
            )
        if (count := sum(len(part.nodes) for part in listed)) > MAX_NODES:
            raise MalformedShape(
                f"The shape has {count:,} nodes; the limit is {MAX_NODES:,}. Export it coarser."
            )
        return cls(listed)

    @cached_property
    def nodes(self) -> Array:
        """The nodes of all the parts, one after another."""
        if len(self.parts) == 1:
            return self.parts[0].nodes
        return np.concatenate([part.nodes for part in self.parts])

    @property
    def vertices(self) -> Array:
        """The nodes, by the name that mesh libraries use."""
        return self.nodes

    @cached_property
    def faces(self) -> Indices:
        """The triangles of all the parts, as rows of `nodes`."""
        starts = np.cumsum([0, *self.sizes[:-1]])
        listed = [
            p.faces + s for p, s in zip(self.parts, starts, strict=True) if p.faces is not None
        ]
        return np.concatenate([np.empty((0, 3), np.intp), *listed])

    def __repr__(self) -> str:
        kind = f"{len(self.faces)} faces" if self.is_mesh else f"{len(self.parts)} curves"
        labels = f", labelled {self.labels}" if any(self.labels) else ""
        return f"<Geometry: {len(self.nodes)} nodes, {kind}{labels}>"

    @property
    def sizes(self) -> list[int]:
        return [len(part.nodes) for part in self.parts]

    @property
    def dimension(self) -> int:
        return int(self.parts[0].nodes.shape[1])

    @property
    def is_mesh(self) -> bool:
        return self.parts[0].faces is not None

    @property
    def labels(self) -> list[str]:
        return sorted({part.label for part in self.parts})

    @property
    def extent(self) -> float:
        """The diagonal of the bounding box."""
        return float(np.linalg.norm(np.ptp(self.nodes, axis=0)))

    def region(self, label: str) -> Self:
        return type(self)(tuple(part for part in self.parts if part.label == label))

    def relabelled(self, names: Mapping[str, str]) -> Self:
        if all(old == new for old, new in names.items()):
            return self
        return type(self)(tuple(replace(p, label=names.get(p.label, p.label)) for p in self.parts))

    def moved(self, nodes: Array) -> Self:
        """The same parts through other nodes."""
        pieces = np.split(nodes, np.cumsum(self.sizes)[:-1])
        return type(self)(
            tuple(replace(p, nodes=n) for p, n in zip(self.parts, pieces, strict=True))
        )

    def plain(self) -> Any:
        """An array, or a list of arrays, where that loses nothing; else the geometry itself."""
        if any(
            p.faces is not None or p.label or p.closed != Part(p.nodes).closed for p in self.parts
        ):
            return self
        return self.nodes if len(self.parts) == 1 else [part.nodes for part in self.parts]

    def digest(self) -> str:
        """Equal for two geometries only if every node, face and label is."""
        arrays = self.to_arrays().values()
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    def to_arrays(self) -> dict[str, Any]:
        faces = [np.empty((0, 3), int) if p.faces is None else p.faces for p in self.parts]
        return {
            "nodes": self.nodes,
            "faces": np.concatenate(faces).astype(np.int32),
            "counts": np.array([self.sizes, [len(f) for f in faces]], dtype=np.int64),
            "labels": np.array([part.label for part in self.parts]),
            "open": np.array([part.open for part in self.parts]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        node_ends, face_ends = np.cumsum(arrays["counts"], axis=1)[:, :-1]
        columns = zip(
            np.split(arrays["nodes"], node_ends),
            np.split(arrays["faces"].astype(np.intp), face_ends),
            arrays["labels"].tolist(),
            arrays["open"].tolist(),
            strict=True,
        )
        return cls(tuple(Part(n, f if len(f) else None, *rest) for n, f, *rest in columns))


def checked_nodes(given: Any) -> Array:
    try:
        if given is None or np.iscomplexobj(given):
            raise TypeError
        nodes = np.array(given, dtype=float, order="C")
    except TypeError, ValueError:
        raise MalformedShape(f"{given!r:.80} is not a shape. {_KINDS}") from None
    if nodes.ndim != 2 or nodes.shape[1] not in (2, 3) or len(nodes) < 2:
        turned = nodes.ndim == 2 and len(nodes) in (2, 3)
        hint = "Transpose it: np.column_stack([x, y])." if turned else _KINDS
        raise MalformedShape(f"An array of shape {nodes.shape} is not a list of nodes. {hint}")
    if not np.isfinite(nodes).all():
        row = np.flatnonzero(~np.isfinite(nodes).all(axis=1))[0]
        raise MalformedShape(
            f"The shape has NaN or infinity in node {row}. For a design that cannot be built, "
            "raise an exception."
        )
    return nodes


def mesh_part(vertices: Any, faces: Any, label: str = "") -> Part:
    """A surface from vertices (m, 3) and triangles (f, 3) or quadrilaterals (f, 4)."""
    corners = np.array(faces, dtype=np.intp)
    if not corners.size:
        raise ShapeError("The mesh has no faces.")
    nodes = checked_nodes(vertices)
    if nodes.shape[1] != 3 or corners.shape[1:] not in [(3,), (4,)]:
        raise MalformedShape("A mesh needs vertices (m, 3) and faces (f, 3) or (f, 4).")
    if corners.min() < 0 or corners.max() >= len(nodes):
        raise MalformedShape(f"The mesh's faces must count its {len(nodes)} vertices from 0.")
    if corners.shape[1] == 4:
        corners = np.concatenate([corners[:, :3], corners[:, [0, 2, 3]]])
    return Part(nodes, corners, label)


def welded(nodes: Array, faces: Indices) -> tuple[Array, Indices]:
    """The same surface with equal vertices merged, numbered in order of first appearance."""
    order = np.lexsort(nodes.T)
    ranked = nodes[order]
    new = np.concatenate([[True], (ranked[1:] != ranked[:-1]).any(axis=1)])
    first = np.empty(len(nodes), dtype=np.intp)
    first[order] = order[new][np.cumsum(new) - 1]
    kept = first == np.arange(len(nodes))
    return nodes[kept], (np.cumsum(kept) - 1)[first][faces]
