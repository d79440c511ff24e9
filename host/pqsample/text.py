"""Users' text inside our messages."""

LONGEST_QUOTE = 48


def quoted(text: str) -> str:
    """In quotes, on one line, with control characters spelled out, and cut if it is long."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "...")
