"""A comparison as a bar chart."""

import io
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from certified.claims.rules import RULES
from certified.claims.wording import percent
from certified.core.exact.bound import Bound
from certified.errors import InputError
from certified.system.extras import require
from certified.system.files import PathLike, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")

# The colours of Okabe and Ito, which colour-blind readers can tell apart.
_COLOURS = {"sharp": "#0072B2", "hold-out": "#009E73", "margin bounds": "#E69F00"}
_OTHERS, _GREY = "other published bounds", "#999999"


def plot_format(path: PathLike) -> str:
    """Refuse, before any long work, a plot that cannot be made."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"cannot write the plot {path}: its name must end in .png, .svg or .pdf")
    require("matplotlib", "plot", "Plotting")
    return suffix


def draw(
    ranked: Mapping[str, Bound], sample_error: float, sample_line: str, heading: str, footnote: str
) -> "Figure":
    names = list(ranked)
    figure: Figure = require("matplotlib.figure", "plot", "Plotting").Figure(
        figsize=(8, 2.1 + 0.3 * len(names)), layout="constrained"
    )
    axes = figure.subplots()
    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(RULES[name].family or _OTHERS, []).append(name)
    for label, members in families.items():
        bounds, colour = [ranked[name] for name in members], _COLOURS.get(label, _GREY)
        positions = [names.index(name) for name in members]
        bars = axes.barh(positions, [100 * float(b) for b in bounds], color=colour, label=label)
        axes.bar_label(bars, [percent(bound.upper) for bound in bounds], padding=3, fontsize=9)
    axes.axvline(100 * sample_error, color="black", ls="--", lw=1, label=sample_line)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.margins(x=0.1)
    axes.set_xlabel("true error is at most (%)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.4, 1), ncols=3, frameon=False, fontsize=9)
    figure.suptitle(heading, fontsize=11)
    figure.supxlabel(textwrap.fill(footnote, 100), fontsize=9, style="italic")
    return figure


def save(figure: "Figure", path: PathLike) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=plot_format(path), dpi=150)
    write_atomically(path, image.getvalue())
