"""The errors that reach a user."""


class InputError(ValueError):
    """Bad input or usage. The message names the file, the place and the cause."""


class InternalError(RuntimeError):
    """A fault of hardcheck's own, never a verdict."""
