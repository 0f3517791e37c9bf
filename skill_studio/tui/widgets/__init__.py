"""Widgets that paint only their visible lines, and know nothing of skills."""
