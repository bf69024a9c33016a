"""What the loop around the search costs, and how busy it keeps its workers."""
