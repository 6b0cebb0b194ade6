class Unclear(ValueError):
    """The text names the cause, for the user or the model."""


class Unknown(Exception):
    """Some of the words were not understood."""
