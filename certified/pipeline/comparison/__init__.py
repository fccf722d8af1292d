"""Every bound that applies to the same evidence, side by side."""

from certified.pipeline.comparison.api import compare
from certified.pipeline.comparison.result import Comparison

__all__ = ["Comparison", "compare"]
