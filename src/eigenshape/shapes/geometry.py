"""A shape's normal form, and the way to it from whatever a user gives."""

from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry

__all__ = ["Geometry", "as_geometry"]
