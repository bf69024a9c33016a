import numpy as np


def numerical_gradient(function, x, step=1e-6):
    """By central differences, for an array of any shape."""
    steps = step * np.eye(x.size).reshape(x.size, *x.shape)
    slopes = [(function(x + move) - function(x - move)) / (2 * step) for move in steps]
    return np.reshape(slopes, x.shape)
