"""A study: its trials on disk, the geometry behind them, and the method that adds to them."""
