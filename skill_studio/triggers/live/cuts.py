"""Whether a server cut a prompt, which shows only in the number of tokens that it says it read."""

from skill_studio.engine.chooser import Failure

# No context is this small, so a lower figure is a stand-in for one that nobody counted.
_LEAST_REAL_COUNT = 32
# Generous bounds: English takes about 4.5 characters a token, and Chinese about 1.5.
_MOST_ASCII_PER_TOKEN = 6
_MOST_OTHERS_PER_TOKEN = 4
# From this size on, a whole prompt so seldom hits a power of two that our estimate may be low.
_LARGE_CONTEXT = 2_048
_LOW_BY = 1.5


def cut_failure(read: int, sent: str, estimate: int, *, is_local: bool) -> Failure | None:
    """The failure for a prompt of which `read` tokens cannot be the whole; `None` if they can.

    `sent` is the text that it surely held, and `estimate` our figure for all of it.
    """
    if read < _LEAST_REAL_COUNT:
        return None
    plain = len(sent.encode("ascii", "ignore"))
    least = plain / _MOST_ASCII_PER_TOKEN + (len(sent) - plain) / _MOST_OTHERS_PER_TOKEN
    # A small cut leaves a likely number, but one that is exactly the size of a context.
    could_be_more = read < estimate * (_LOW_BY if read >= _LARGE_CONTEXT else 1)
    if read < least:
        finding = f"The server cut the prompt: it read {read:,} of about {estimate:,} tokens."
    elif is_local and read.bit_count() == 1 and could_be_more:
        finding = f"The server probably cut the prompt: it read exactly {read:,} tokens."
    else:
        return None
    return Failure(f"{finding} Give the model a larger context (num_ctx in Ollama).", ends_run=True)
