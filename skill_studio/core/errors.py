"""Errors whose message is written for the user."""


class StudioError(Exception):
    """Something that was asked for cannot be done.

    Each argument is one line. A line break inside one came with a name, and is spelt out.
    """

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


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
