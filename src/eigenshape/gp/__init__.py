"""Gaussian processes on arrays.

Notation: x (n, columns) are the inputs, y (n, k) the outputs, which share one kernel, and theta
the logarithms of the hyperparameters. A `pull` takes the gradient of some number with respect to
a function's results, and returns its gradient with respect to that function's input.
"""
