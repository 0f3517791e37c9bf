"""Errors whose message is written for the user."""


class StudioError(Exception):
    """Something that was asked for cannot be done."""


class UsageError(StudioError):
    """The request itself is malformed."""


def sentence(error: StudioError | OSError) -> str:
    """What to tell the user, also when the system refused something, as a full disk does."""
    if isinstance(error, StudioError):
        return str(error)
    cause = (error.strerror or str(error)).rstrip(".")
    if error.filename:
        return f"{cause}: {error.filename}."
    return f"{cause}."
