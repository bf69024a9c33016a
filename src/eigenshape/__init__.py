"""Shape optimisation for solvers that take hours."""
