"""Applying a plan, and taking it back."""
