"""Errors whose message is written for the user."""


class StudioError(Exception):
    """Something that was asked for cannot be done."""


class UsageError(StudioError):
    """The request itself is malformed."""
