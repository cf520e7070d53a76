"""What rows mean: vectors from a model, tile patterns or the user, and what they let one ask."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
