"""The one exception that users are meant to read."""


class TmendError(Exception):
    """Bad input or a failed resource. The message names the file, the place and the cause."""
