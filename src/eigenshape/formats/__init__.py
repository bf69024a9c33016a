"""Files as users and solvers write them. Each module imports only what its format needs."""
