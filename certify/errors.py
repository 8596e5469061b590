"""The one exception that users are meant to see."""


class InputError(ValueError):
    """The input cannot be used. The message names the place and the cause."""
