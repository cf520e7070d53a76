"""The one error that users see."""


class EracaError(ValueError):
    """A fault in the user's input or files. Its message names the place and the remedy."""
