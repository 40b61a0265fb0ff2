"""Errors that a user can act on."""


class KsnavError(Exception):
    """A failure whose message names the cause and the remedy; ksnav prints it as one line."""


class InputError(KsnavError, ValueError):
    """A file, setting or argument that cannot be used as given."""
