"""Feature maps: a shape becomes a fixed number of values at fixed sites."""
