"""Pinning a project's skills in its lock file, and making a clone match that."""
