"""Untrusted float optimisation. A bug here can cost tightness, never validity."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["averaging", "dirichlet", "floats", "sharp", "trade_offs"]

if TYPE_CHECKING:
    from certified.search import averaging, dirichlet, floats, sharp, trade_offs
else:

    def __getattr__(name: str) -> object:
        """Each is loaded on first use, so a bound with nothing to search needs no numpy."""
        if name not in __all__:
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
