"""The failure that the user is told of."""


class LighttightError(Exception):
    """Its text says what went wrong and how to fix it."""
