"""Switching skills and plugins through the agent's own settings."""
