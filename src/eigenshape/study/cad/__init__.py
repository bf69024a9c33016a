"""A study's geometry: where shapes come from, how few are built, and what stands in for them."""
