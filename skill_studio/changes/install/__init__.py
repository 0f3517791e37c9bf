"""Installing skills from their origin, and bringing them up to date."""
