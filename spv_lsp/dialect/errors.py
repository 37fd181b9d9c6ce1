"""The one error of this layer."""


class DialectError(Exception):
    """A dialect could not be read or generated. The message is one line that names the cause."""
