"""What can go wrong. Each text is the program's own message."""


class YeechoError(Exception):
    """The base of this package's errors."""


class InputError(YeechoError, ValueError):
    """A mistake in a config, an option or a file, found before any work."""


class RunError(YeechoError, RuntimeError):
    """A failure while working."""


class YeechoWarning(UserWarning):
    """A reason to doubt a result."""
