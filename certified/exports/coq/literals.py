"""Numbers, names and lists as Coq reads them."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from certified.claims.contents import Voter
from certified.core.exact.rounding import exact_text

# Coq reads long numerals and long list literals in quadratic time.
MASS_BITS = 128
LIST_PIECE = 500


def rational(number: str | Fraction | int) -> str:
    """Coq reads the format's decimals as they are, and exactly."""
    return (number if isinstance(number, str) else exact_text(number)).replace("/", " # ")


def mass(exact: Fraction) -> str:
    """Exact if short, and otherwise rounded down, which only strengthens the theorem."""
    top, bottom = exact.numerator, exact.denominator
    if bottom.bit_length() <= MASS_BITS:
        return f"{top} # {bottom}"
    shift = MASS_BITS + bottom.bit_length() - top.bit_length()
    return f"{(top << shift) // bottom} # 2 ^ {shift}"


def name(text: str) -> str:
    """A string with JSON's escapes, so that a user's text can never be read as Coq."""
    escaped = json.dumps(text)[1:-1].replace('\\"', "\\u0022")
    # coqdep looks for sentences and comments inside strings too.
    return '"' + re.sub(r"\.(?= )|\*", lambda mark: f"\\u{ord(mark[0]):04x}", escaped) + '"%string'


def integers(items: Iterable[str]) -> str:
    """A list of any length, on lines of its own, whose numerals are integers by default."""
    # A line may break between two items only, so their own spaces are hidden from textwrap.
    glued = [item.replace(" ", "~") for item in items]
    pieces = (glued[start : start + LIST_PIECE] for start in range(0, len(glued), LIST_PIECE))
    text = " ++ ".join(f"[{'; '.join(piece)}]%Z" for piece in pieces) or "[]"
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    return "\n" + textwrap.indent("\n".join(lines), "  ").replace("~", " ")


def define(called: str, kind: str, value: object, comment: str = "") -> str:
    lead = f"(** {comment} *)\n" if comment else ""
    return f"{lead}Definition {called} : {kind} := {value}.".replace(" \n", "\n")


def histogram(called: str, bins: Iterable[tuple[int, int]], comment: str = "") -> str:
    return define(called, "list (Z * Z)", integers(f"({b}, {n})" for b, n in bins), comment)


def voters(support: Sequence[Voter]) -> str:
    """The definition of `voters`, for `has_weights`."""
    pairs = (f"({Decimal(int(v.weight.exact)):f}, {mass(v.mass.exact)})" for v in support)
    comment = "For each voter of positive weight: its weight, and a lower bound on its prior mass."
    return define("voters", "list (Z * rational)", integers(pairs), comment)
