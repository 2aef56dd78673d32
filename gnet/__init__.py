"""Bayesian gene selection and gene network inference, for far more genes than samples.

`__init__.pyi` lists the public names. Each is imported on first use, so `import gnet` is instant.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# So that `from gnet import *` needs no extra.
__all__ = [name for name in _names if not name.startswith(("BMSS", "_", "plot", "datasets"))]
