"""Why one skill did not fire."""
