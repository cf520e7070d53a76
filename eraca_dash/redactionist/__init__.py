"""Erasure poetry: its grammar and metrics, its kind, and Compose."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
