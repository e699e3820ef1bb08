"""Failures that reach a user as one message, without a traceback."""


class InputError(Exception):
    """A wrong call or unreadable input. Commands exit with status 2."""


class BuildError(Exception):
    """The input was fine and the work failed. Commands exit with status 1."""
