"""Values and pure functions. Nothing here reads a disk."""
