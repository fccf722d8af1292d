"""What a check of coverage found."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from certified.core.exact.rounding import to_percent, to_text
from certified.crosschecking.coverage.mixtures import Family
from certified.crosschecking.coverage.trial import RISK, Trial
from certified.crosschecking.judge import Kind
from certified.crosschecking.page import fill
from certified.crosschecking.result import Crosscheck
from certified.system.files import PathLike, write_atomically

_BARS = 60


@dataclass(frozen=True, repr=False)
class Coverage(Crosscheck):
    """The findings are only examples of calls that gave no value. `_trial` is a refutation."""

    _calls: tuple[tuple[Family, int], ...] = ()
    _failed: int = 0
    _trial: Trial | None = None
    _line: str = ""
    _unsettled: bool = False

    @property
    def tried(self) -> int:
        return sum(calls for _, calls in self._calls)

    @property
    def passed(self) -> bool:
        return not (self._trial or self._failed or self._unsettled)

    @property
    def counts(self) -> dict[str, int]:
        """One miss is no fault, so only those of a refutation count as unsafe."""
        unsafe = self._trial.looked[0] if self._trial else 0
        found = {"safe": self.tried - unsafe - self._failed, "unsafe": unsafe}
        return {kind.value: 0 for kind in Kind} | found | {"failed": self._failed}

    def to_dict(self) -> dict[str, Any]:
        found = super().to_dict() | {"undercoverage": None, "undecided": self._unsettled}
        if trial := self._trial:
            found["undercoverage"] = {
                "losses": trial.family.words(trial.weight),
                "mean": float(trial.mean),
                "samples": trial.family.rows,
                "delta": trial.family.delta,
                "misses": trial.looked[0],
                "draws": trial.looked[1],
                "miss_rate_at_least": to_text(trial.rate, 3, "lower"),
                "except_with_probability": to_text(RISK, 1, "upper"),
                "reproduce": self._line,
            }
        return {key: found[key] for key in found if key not in ("worst", "everyday", "alternative")}

    def save_report(self, path: PathLike) -> None:
        """Write one self-contained HTML page, with the function's values beside the true mean."""
        sizes = sorted({family.rows for family, _ in self._calls})
        table: dict[str, Counter[int]] = {}
        for family, calls in self._calls:
            table.setdefault(f"{family.mild} or {family.adverse}", Counter())[family.rows] += calls
        chart = self._trial and _histogram(self._trial)
        page = fill(
            "coverage.html", formula="", sizes=sizes, table=table, chart=chart, **self._words
        )
        write_atomically(path, page)

    @property
    def _grades(self) -> dict[str, int]:
        return {}

    @property
    def _lead(self) -> list[str]:
        tried = [family for family, calls in self._calls if calls]
        rows = sorted({family.rows for family in tried})
        sizes = f"{rows[0]:,}" + f" to {rows[-1]:,}" * (len(rows) > 1)
        levels = ", ".join(map(str, sorted({family.delta for family in tried})))
        shapes = len({(family.mild, family.adverse) for family in tried})
        kinds = f"{shapes} {'kind' if shapes == 1 else 'kinds'} of distribution"
        times = "once" if self.tried == 1 else f"{self.tried:,} times"
        return [f"It was called {times}, on {sizes} losses from {kinds}, at δ = {levels}."]

    @property
    def _blocks(self) -> list[tuple[str, str, list[tuple[str, str]]]]:
        if not (trial := self._trial):
            return super()._blocks
        misses, calls = trial.looked
        rate = to_percent(trial.rate, 3, "lower")
        details = [
            ("losses", f"{trial.family.rows:,}, each {trial.family.words(trial.weight)}"),
            ("mean", f"{float(trial.mean):.6g}"),
            ("delta", str(trial.family.delta)),
            ("missed", f"{misses:,} of {calls:,} fresh samples"),
            ("miss rate", f"at least {rate}, except with probability {float(RISK):g}"),
            ("reproduce", self._line),
        ]
        return [("unsafe", "Misses too often", details), *super()._blocks]

    @property
    def _unsafe_words(self) -> str:
        return f"a value {'below' if self._target.side == 'upper' else 'above'} the mean is a miss"

    @property
    def _verdict(self) -> str:
        if trial := self._trial:
            return (
                f"FAILED: it misses the mean at least {to_percent(trial.rate, 3, 'lower')} of the "
                f"time on this distribution, where δ allows {100 * trial.family.delta:g}%."
            )
        if self._failed:
            return f"FAILED: it gave no value in {self._failed:,} of its calls."
        if self._unsettled:
            return (
                f"UNDECIDED: {self.tried:,} calls were too few to tell. The note says what would "
                "help."
            )
        return (
            f"PASSED: in {self.tried:,} calls it was not shown to miss more often than δ. This is "
            "not a proof."
        )


def _histogram(trial: Trial) -> dict[str, Any]:
    """Bars with an edge at the mean, so that each holds only misses or none."""
    mean, values = float(trial.mean), np.clip(trial.values, 0, 1)
    low, high = min(values.min(), mean), max(values.max(), mean)
    width = (high - low or 0.01) / (_BARS - 3)
    before = int((mean - low) / width) + 2
    steps = (values - mean) / width
    bins = np.floor(steps) if trial.upward else np.ceil(steps) - 1
    counts = np.bincount(bins.astype(int) + before, minlength=_BARS).tolist()
    bars = [(n, n / max(counts), (at < before) == trial.upward) for at, n in enumerate(counts)]
    ticks = [(before + (x - mean) / width, f"{x:.3g}") for x in np.linspace(low, high, 5)]
    return {"bars": bars, "edge": before, "mean": f"{mean:.6g}", "ticks": ticks}
