"""One value changed, and every other byte kept."""
