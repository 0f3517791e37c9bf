"""Running other programs, and leaving nothing of them behind."""
