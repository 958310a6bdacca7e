"""The error that ends a command with exit status 2."""


class CannotRunError(Exception):
    """Its message says what is wrong and what to do, and holds no conversation text."""
