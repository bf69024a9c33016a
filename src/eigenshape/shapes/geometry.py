"""A shape's normal form, and the way to it from whatever a user gives."""

from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry, MalformedShape, Part

__all__ = ["Geometry", "MalformedShape", "Part", "as_geometry"]
