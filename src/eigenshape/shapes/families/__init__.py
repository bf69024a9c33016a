"""Parameters for a shape that has none: families of shapes around a baseline or a library."""
