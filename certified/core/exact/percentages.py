"""Percentages, which the command and a study take for a probability."""

from typing import overload

from certified.core.exact.numbers import to_fraction
from certified.core.exact.rounding import exact_text
from certified.errors import InputError


@overload
def without_percent(text: str, name: str) -> str: ...
@overload
def without_percent(text: None, name: str) -> None: ...
def without_percent(text: str | None, name: str) -> str | None:
    """`20%` as `0.2`, exactly. Other text is left as it is."""
    if text is None or not text.rstrip().endswith("%"):
        return text
    share = to_fraction(text.rstrip().removesuffix("%"), f"the percentage for {name}") / 100
    if name.endswith("delta") and 2 * share > 1:
        raise InputError(
            f"{name} is the chance that the bound fails, not the confidence: for 95% confidence "
            f"give 5%. If you do mean {text}, write it as a decimal"
        )
    return exact_text(share)
