"""Checks of one skill file's text. Each takes a `Subject` and yields findings."""
