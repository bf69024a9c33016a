"""Geometry as CAD gives it: slow builds, and nodes that change."""
