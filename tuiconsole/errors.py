"""Errors whose message is meant for the operator, in place of a traceback."""


class TuiconsoleError(Exception):
    """Something failed, and the message names the cause."""

    exit_status = 1


class InputError(TuiconsoleError):
    """The call or its input is wrong."""

    exit_status = 2


class LinkError(TuiconsoleError):
    """A board cannot be reached."""
