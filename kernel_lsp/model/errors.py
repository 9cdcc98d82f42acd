"""The exceptions that cross layers."""


class UserError(Exception):
    """Bad input or a bad argument. The message is all that the user needs to see."""


class Cancelled(BaseException):
    """Newer work has replaced this analysis. Not an `Exception`, so that no handler for faults swallows it."""
