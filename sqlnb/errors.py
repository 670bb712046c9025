"""The one error that sqlnb raises, and the channel for what it has to say."""

import logging
import re

# Warnings reach Python users on standard error; the CLI also shows the INFO level.
messages = logging.getLogger("sqlnb")

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class SqlnbError(Exception):
    """A mistake that the user can mend. The message names the cause and the mend."""


def printable(text: str, keep: str = "") -> str:
    """The text with its control characters spelled out, so that a user's value cannot steer a terminal."""
    return _CONTROL.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)
