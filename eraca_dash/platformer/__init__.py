"""A small generator of platform levels, and a simulated corpus, to practise on.

`python -m eraca_dash.platformer FOLDER` writes them as files. The levels demo is made of the same.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
