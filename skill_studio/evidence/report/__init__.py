"""A difference as a case for a bug report, with nothing of the user's in it."""
