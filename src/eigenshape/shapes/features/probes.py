"""Features for shapes whose nodes do not correspond: how far the surface moved at each probe.

A signed distance at a fixed probe is only linear in small motions. Where shapes move far, the
probes first follow them by a smooth warp. A feature is the warp along the probe's normal, less the
signed distance that is left: to first order, minus the signed distance at the probe.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices, Mask
from eigenshape.geometry import Geometry
from eigenshape.shapes.energies import smoothed
from eigenshape.shapes.features import layout
from eigenshape.shapes.features.base import FeatureMap
from eigenshape.shapes.features.layout import RIM, SPARE, SURFACE, Sites
from eigenshape.shapes.features.steps import Step, by_sign, to_surface, towards
from eigenshape.shapes.features.warp import Warp
from eigenshape.shapes.skin import Skin

ON_A_CURVE, ON_A_MESH = 256, 2000
OVERSAMPLING = 3
STILL = 0.1
"""The density of probes where no sampled shape moves, against 1 elsewhere."""
SMOOTHING = 8
"""Differences of neighbours would magnify what the tessellation leaves in the modes."""

type Targets = tuple[Skin | None, Skin | None]


@dataclass(frozen=True, eq=False)
class Probes(FeatureMap):
    """`names` and `solid` have an entry for each region; the other arrays are those of `Sites`."""

    name = "probes"
    points: Array
    normals: Array
    regions: Indices
    roles: Indices
    names: Indices
    solid: Mask
    follows: bool

    @classmethod
    def fit(cls, reference: Geometry, shapes: Sequence[Geometry]) -> Probes:
        for shape in shapes:
            layout.check_kind(shape, reference)
        names = layout.region_names(reference, shapes)
        by_region = zip(*(layout.regions(s, names) for s in [reference, *shapes]), strict=True)
        solid = np.array([layout.is_solid([r for r in found if r]) for found in by_region])
        count = ON_A_MESH if reference.is_mesh else ON_A_CURVE * min(len(reference.parts), 4)
        dense = layout.scattered(reference, names, solid, OVERSAMPLING * count, SURFACE)

        def laid_out(sites: Sites, follows: bool) -> Probes:
            weights = sites.shares / sites.shares.sum()
            edges = layout.neighbours(sites, reference.is_mesh)
            places = sites.points, sites.normals, sites.regions, sites.roles
            return cls(weights, edges, reference, *places, np.array(names), solid, follows)

        # A warp that is not needed only slides along the surface, and blurs the energies.
        even = layout.scattered(reference, names, solid, count, SURFACE)
        fixed, warped = (laid_out(even, follows)._misfit(shapes[:12]) for follows in (False, True))
        follows = not shapes or fixed > warped
        density, spare = laid_out(dense, follows)._survey(shapes, count)
        rim = dense.roles == RIM
        chosen = layout.thinned(dense.at(~rim), density[~rim], count)
        return laid_out(Sites.joined([chosen, dense.at(rim), *spare]), follows)

    def _misfit(self, shapes: Sequence[Geometry]) -> float:
        """Squared gaps from the landed probes to the shapes, and from the shapes to the probes."""
        total = 0.0
        for shape in shapes:
            landed = self.points + self._carried(self(shape)[:, 0])
            skin = Skin.of(shape, close=bool(self.solid.all()))
            bare = scipy.spatial.cKDTree(landed).query(skin.scatter(2 * len(landed))[0])[0]
            total += float(bare @ bare / 2 + np.sum((skin.nearest(landed) - landed) ** 2))
        return total

    def _survey(self, shapes: Sequence[Geometry], count: int) -> tuple[Array, list[Sites]]:
        """The density that each probe deserves, and sites for surfaces that no probe reaches."""
        if not shapes:
            return np.ones(len(self.points)), []
        offsets, spare = [], []
        for shape in shapes:
            offsets.append(self(shape)[:, 0])
            warp, landed = self._split(offsets[-1])[0], self.points + self._carried(offsets[-1])
            own = layout.scattered(shape, self.names.tolist(), self.solid, count, SPARE)
            spacing = np.median(own.shares) ** (0.5 if shape.is_mesh else 1)
            reach = max(2 * spacing, 0.03 * self.reference.extent)
            apart = 10 * self.reference.extent
            gaps, near = scipy.spatial.cKDTree(np.c_[landed, apart * self.regions]).query(
                np.c_[own.points, apart * own.regions]
            )
            spare.append(own._replace(points=own.points - warp[near]).at(gaps > reach))
        spread = np.std(offsets, axis=0)
        density = np.where(spread > 0.02 * np.quantile(spread, 0.99), 1, STILL)
        missed = Sites.joined(spare)
        if not len(missed.points):
            return density, []
        missed = missed._replace(shares=missed.shares / len(shapes))
        return density, [layout.thinned(missed, np.ones(len(missed.points)), count // 4)]

    def __call__(self, shape: Geometry) -> Array:
        layout.check_kind(shape, self.reference)
        targets = self._targets(shape)
        points = self._followed(shape, targets) if self.follows else self.points
        return self._offsets(targets, np.arange(len(points)), points, to_surface)[:, None]

    def _followed(self, shape: Geometry, targets: list[Targets]) -> Array:
        guides = self._warp.guides
        start = self.points[guides]
        (centre, spread), (new_centre, new_spread) = self._moments, Skin.of(shape).moments()
        # The floor keeps a flat reference from being stretched across its plane.
        floor = 0.1 * spread.sum() + 1e-300
        points = new_centre + (start - centre) * np.sqrt((new_spread + floor) / (spread + floor))
        # Far from the shape the nearest point is the better guide, and close to it the sign.
        for step in (towards, by_sign, to_surface):
            offsets = self._offsets(targets, guides, points, step)
            points = start + self._warp.at_guides @ offsets
        return self.points + self._warp.from_guides(offsets)

    def _targets(self, shape: Geometry) -> list[Targets]:
        """Each region's skin and its rim, or None if this shape lacks the region."""
        targets: list[Targets] = []
        for index, region in enumerate(layout.regions(shape, self.names.tolist())):
            skin = Skin.of(region, close=bool(self.solid[index])) if region else None
            rim = skin.rim() if skin and not self.solid[index] else None
            targets.append((skin, rim[0] if rim else skin))
        return targets

    def _offsets(self, targets: list[Targets], probes: Indices, points: Array, step: Step) -> Array:
        """How far along its normal each of `probes` is from the shape, judged from `points`."""
        normals = self.normals[probes]
        offsets: Array = np.einsum("ij,ij->i", points - self.points[probes], normals)
        groups = 2 * self.regions[probes] + (self.roles[probes] == RIM)
        for group in np.flatnonzero(np.bincount(groups)):
            own, skin = groups == group, targets[group // 2][group % 2]
            if skin is None:
                offsets[own] -= 0.1 * self.reference.extent
            else:
                offsets[own] += step(skin, points[own], normals[own], self.solid[group // 2])
        return offsets

    @cached_property
    def _moments(self) -> tuple[Array, Array]:
        return Skin.of(self.reference).moments()

    @cached_property
    def _warp(self) -> Warp:
        on, rim = np.flatnonzero(self.roles == SURFACE), np.flatnonzero(self.roles == RIM)
        most = 400 if self.reference.is_mesh else 64 * min(len(self.reference.parts), 4)
        guides = np.r_[on[:: -(-len(on) // most)], rim[:: -(-4 * len(rim) // most) or 1]]
        return Warp(self.points, self.normals, guides)

    def _split(self, offsets: Array) -> tuple[Array, Array]:
        """Offsets (..., sites) as the warp's motion of the probes, and what that leaves."""
        if not self.follows:
            return np.zeros((*offsets.shape, self.reference.dimension)), offsets
        warp = self._warp.from_guides(offsets[..., self._warp.guides])
        return warp, offsets - np.einsum("...ij,ij->...i", warp, self.normals)

    def _carried(self, offsets: Array) -> Array:
        warp, left = self._split(offsets)
        return warp + left[..., None] * self.normals

    def motion(self, features: Array, shape: Geometry) -> Array:
        """How features (..., sites, 1) move the nodes (..., nodes, dimension) of a shape that is
        like the reference: by the warp, and by what best meets the rest at the nearest probes."""
        offsets, normals = features[..., 0], Skin.of(shape).node_normals()
        left = self._split(offsets)[1]
        on = np.flatnonzero(self.roles != SPARE)
        gaps, near = scipy.spatial.cKDTree(self.points[on]).query(shape.nodes, k=8)
        directions = self.normals[on[near]]
        trust = (1 + (gaps / (np.median(gaps[:, 1]) + 1e-300)) ** 2) ** -2
        if self.solid.all():
            trust *= np.where(np.einsum("ikj,ij->ik", directions, normals) > -0.5, 1, 1e-6)
        pulls = np.swapaxes(
            directions * (trust / trust.sum(axis=1, keepdims=True))[..., None], 1, 2
        )
        gains = np.linalg.solve(pulls @ directions + 0.02 * np.eye(shape.dimension), 1.02 * pulls)
        rest = np.einsum("ijk,...ik->...ij", gains, left[..., on[near]])
        return np.asarray(rest + self._warp.at(shape.nodes, offsets) if self.follows else rest)

    @cached_property
    def _canvas(self) -> Geometry:
        """The reference, with nodes enough on its straight lines to show them bent."""
        if self.reference.is_mesh:
            return self.reference
        step = Skin.of(self.reference).sizes.sum() / len(self.points)
        return Geometry(tuple(part.refined(step) for part in self.reference.parts))

    def shape(self, features: Array) -> Geometry:
        return self._canvas.moved(self.presented(features))

    def presented(self, features: Array) -> Array:
        return self._canvas.nodes + self.motion(features, self._canvas)

    def outward(self, modes: Array, mean: Array, shape: Geometry) -> Array:
        normals = Skin.of(shape).node_normals()
        return np.asarray(np.einsum("qij,ij->qi", self.motion(modes, shape), normals))

    def displacements(self, modes: Array) -> Array:
        """The whole motion, warp included: a shift of the shape then has no slope."""
        motion = np.moveaxis(self._carried(modes[..., 0]), 0, -1)
        smooth = smoothed(motion.reshape(len(motion), -1), self.edges, SMOOTHING)
        return smooth.reshape(motion.shape)
