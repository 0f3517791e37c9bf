"""Putting prompts to a real model. Nothing imports this package until the user asks."""
