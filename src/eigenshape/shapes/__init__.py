"""From geometry to features to coordinates in an eigenbasis. Nothing here reads a user's file."""
