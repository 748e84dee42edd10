"""Failures that are the user's to mend, as opposed to bugs."""


class InputError(Exception):
    """Bad input or configuration. The message is one line: where, the cause, and what to do."""


class NoPaperError(InputError):
    """There is no paper where we were told to look."""
