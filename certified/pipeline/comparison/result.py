"""`Comparison`, and its table."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from certified.claims.rules import METHODS
from certified.claims.wording import SYMBOLS, confidence, counted, percent, wrapped
from certified.core.exact.bound import Bound
from certified.pipeline.comparison.plot import draw, save
from certified.system.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WARNING = (
    "Taking the smallest of these afterwards is not valid: each spends the whole of δ. Choose the "
    "theorem before you see the rows, or give each candidate a share of δ fixed beforehand."
)

_SYMBOLS = SYMBOLS | {"mu": "μ", "concentration": "K", "grid-point": "i", "divergence": "KD"}


@dataclass(frozen=True, repr=False)
class Comparison:
    """Bounds on the true error of one vote. Each alone fails with probability at most `delta`.

    `bounds` runs from the smallest to the largest, but picking the smallest afterwards is not
    valid. `witnesses` has what was searched for each. `skipped` says why the others do not apply.
    `errors` of the `rows` are wrong.
    """

    bounds: Mapping[str, Bound]
    witnesses: Mapping[str, Mapping[str, object]]
    skipped: Mapping[str, str]
    delta: Fraction
    rows: int
    errors: int

    def to_list(self) -> list[dict[str, str]]:
        """Ready for JSON, and for a data frame."""
        return [{"theorem": name, "upper": str(bound)} for name, bound in self.bounds.items()]

    def plot(self, path: PathLike | None = None) -> "Figure":
        """A bar for each bound. With `path`, it is also saved as PNG, SVG or PDF."""
        error = self.errors / self.rows
        figure = draw(self.bounds, error, sample_line(self), heading(self), WARNING)
        if path is not None:
            save(figure, path)
        return figure

    def __str__(self) -> str:
        return "\n\n".join([wrapped(heading(self)), _table(self), caveats(self)])

    def __repr__(self) -> str:
        return str(self)


def heading(comparison: Comparison) -> str:
    level = confidence(comparison.delta)
    return f"Bounds on the true error. Each alone holds with probability at least {level}."


def sample_line(comparison: Comparison) -> str:
    return f"Error on the sample: {counted(comparison.errors, comparison.rows)}"


def caveats(comparison: Comparison) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in comparison.skipped.items():
        by_reason.setdefault(reason, []).append(name)
    lines = [
        wrapped(f"{', '.join(names)}: {'each ' * (len(names) > 1)}{reason}.", "  ", "    ")
        for reason, names in by_reason.items()
    ]
    return "\n".join(["These do not apply:", *lines, "", wrapped(WARNING)])


def _table(comparison: Comparison) -> str:
    cells = [("theorem", "at most", "certificate", "parameters")]
    for name, bound in comparison.bounds.items():
        certifiable = "yes" if name in METHODS else "no"
        witness = _parameters(comparison.witnesses[name])
        cells.append((name, percent(bound.upper), certifiable, witness))
    widths = [max(len(row[column]) for row in cells) for column in range(3)]
    lines = [
        f"  {name:{widths[0]}}  {value:>{widths[1]}}  {mark:{widths[2]}}  {witness}".rstrip()
        for name, value, mark, witness in cells
    ]
    return "\n".join([*lines, "", f"{sample_line(comparison)}."])


def _parameters(witness: Mapping[str, object]) -> str:
    parts = []
    for name, value in witness.items():
        if name in ("margin", "mu"):
            parts.append(f"{_SYMBOLS[name]} ≈ {float(Fraction(str(value))):.4g}")
        elif name in _SYMBOLS:
            parts.append(f"{_SYMBOLS[name]} = {value}")
    if "prior" in witness:
        parts.append(f"{witness['prior']} prior {witness['strength'] or ''}")
    return ", ".join(parts)
