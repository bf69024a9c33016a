"""The search's models and its pre-image solver, for use without a study."""
