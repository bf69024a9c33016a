"""Examples. Each folder that holds a study.toml is one that `eigenshape init` can copy."""
