"""From geometry to features to coordinates in an eigenbasis."""
