"""Grow corruption networks, move money through them, and test whether detectors find the hubs.

The public names are listed in `__init__.pyi` and imported on first use, so that importing the
package and `corrnet --help` are instant.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
