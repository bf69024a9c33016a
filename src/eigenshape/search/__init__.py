"""From the trials so far to the next design."""
