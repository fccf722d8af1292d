"""What a function can be checked against: every bound, the divergences and the binomial tails."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb

from certified.claims.evaluation import complete, effort_of
from certified.claims.rules import CATALOGUE
from certified.core.exact.balls import ball
from certified.core.exact.effort import Effort, negligible, of_tail
from certified.core.exact.precision import enclose
from certified.core.exact.rounding import Side
from certified.core.inequalities.binomial import lower_tail, upper_tail
from certified.core.inequalities.divergence import cross_entropy, entropy, kl_divergence
from certified.core.inequalities.gaussian import gaussian_divergence
from certified.core.theorems.gaffke import VALUES
from certified.core.theorems.inputs import ERRORS, RISK, SAMPLES, Input
from certified.core.theorems.theorem import Theorem, Values
from certified.errors import InputError

# One value for each input, in order. A distribution or a sequence is a tuple.
Case = tuple[Any, ...]

# Stands for every positive value below it: no float is that small, and the fractions are slow.
TINY = Fraction(1, 10**1000)

PROBABILITY = Input("probability", "p", "the true probability of an error", None, high=1)
POSTERIOR = Input("posterior", "Q", "a distribution", None, high=1)
PRIOR = Input("prior", "P", "a distribution on the same outcomes", None, high=1)
MEAN = Input("mean", "μ", "the posterior's mean", None, low=None)
STD = Input("std", "σ", "the posterior's standard deviation", None, low_open=True)
PRIOR_MEAN = Input("prior-mean", "μ₀", "the prior's mean", None, low=None)
PRIOR_STD = Input("prior-std", "σ₀", "the prior's standard deviation", None, low_open=True)


@dataclass(frozen=True)
class Target:
    """`evaluate` gives None where the value is infinite.

    An absolute error up to `noise` counts as rounding, however small the value is. A function
    may choose the `free` inputs itself; they are then `left`, and searched. Only a `signed` value
    can be negative. Inputs that are not `ordered` can be passed only by name. `ranges`
    describes those of a user's formula.
    """

    name: str
    formula: str
    inputs: tuple[Input, ...]
    evaluate: Callable[..., arb | Fraction | None]
    side: Side = "upper"
    ceiling: int | None = 1
    noise: float = 2**-50
    theorem: Theorem | None = None
    free: tuple[Input, ...] = ()
    left: tuple[Input, ...] = ()
    signed: bool = False
    ordered: bool = True
    ranges: tuple[str, ...] = ()

    def leaving(self, left: Collection[Input]) -> "Target":
        kept = tuple(item for item in self.inputs if item not in left)
        return replace(self, inputs=kept, left=tuple(left)) if left else self

    def notes(self) -> list[str]:
        names = " and ".join(item.name for item in self.left)
        note = f"{names}: left to the function, so the truth is the best that our search finds."
        return [note] if self.left else []

    def outline(self) -> "Target":
        """All but the mathematics, so that it can be pickled."""
        plain = Target(**{field.name: getattr(self, field.name) for field in fields(Target)})
        return replace(plain, evaluate=unknown, theorem=None)

    @property
    def keywords(self) -> list[str]:
        return [item.keyword for item in self.inputs]

    @property
    def takes_distributions(self) -> bool:
        return POSTERIOR in self.inputs

    @property
    def takes_histogram(self) -> bool:
        return VALUES in self.inputs

    def input(self, name: str) -> Input:
        for item in self.inputs:
            if name in (item.name, item.keyword):
                return item
        names = ", ".join(item.name for item in self.inputs)
        raise InputError(f"{self.name} has no input {name!r}; it takes {names}")

    def exact(self, case: Case) -> Values:
        """The inputs by keyword, with floats as their binary values. They must be in range."""
        if self.takes_distributions:
            if len({len(masses) for masses in case}) > 1:
                raise InputError("posterior and prior differ in length")
            exact = (tuple(map(Fraction, masses)) for masses in case)
            return dict(zip(self.keywords, exact, strict=True))
        values: Values = {
            item.keyword: _exact(item, value) for item, value in zip(self.inputs, case, strict=True)
        }
        for item in self.inputs:
            if item.at_most and values[item.keyword] > values[item.at_most.keyword]:
                raise InputError(f"{item.name} cannot exceed {item.at_most.name}")
        if self.theorem and self.theorem.check:
            self.theorem.check(values)
        return values

    def effort(self, values: Values) -> Effort:
        if self.theorem:
            return effort_of(self.theorem, values)
        return of_tail(*values.values()) if ERRORS in self.inputs else negligible

    def allows(self, case: Case) -> bool:
        try:
            self.exact(case)
        except InputError:
            return False
        return True

    def enclosure(self, values: Values, digits: int) -> tuple[Fraction, Fraction] | None:
        """Rationals around the true value, or None if it is infinite. See `TINY`."""
        if self.theorem and self.left:
            values = complete(self.theorem, values)[0]

        def finite() -> arb | Fraction:
            value = self.evaluate(**values)
            if value is None:
                raise _Infinite
            if isinstance(value, arb) and value < ball(TINY):
                if value > 0 or (self.side == "lower" and not value.is_zero()):
                    return TINY
                if value < 0:
                    return Fraction(0)
            return value

        try:
            return enclose(finite, digits, self.ceiling)
        except _Infinite:
            return None


def unknown(**values: object) -> None:
    raise NotImplementedError("this target only names its inputs")


def _exact(item: Input, value: Any) -> Any:
    number = int if item.whole else Fraction
    return tuple(map(number, value)) if item.many else number(value)


class _Infinite(Exception):
    pass


def _against_prior(
    measure: Callable[..., arb], posterior: Sequence[Fraction], prior: Sequence[Fraction]
) -> arb | None:
    ruled_out = any(q and not p for q, p in zip(posterior, prior, strict=True))
    return None if ruled_out else measure(posterior, prior)


def _binary_kl(risk: Fraction, probability: Fraction) -> arb | None:
    return _against_prior(kl_divergence, (risk, 1 - risk), (probability, 1 - probability))


def _gaussian_kl(mean: Fraction, std: Fraction, prior_mean: Fraction, prior_std: Fraction) -> arb:
    equal = (mean, std) == (prior_mean, prior_std)
    return arb(0) if equal else gaussian_divergence([(mean, std, prior_mean, prior_std)])


def _tail(name: str, relation: str, tail: Callable[[int, int, Fraction], arb]) -> Target:
    return Target(
        name,
        f"P[Binomial(m, p) {relation} k]",
        (ERRORS, SAMPLES, PROBABILITY),
        lambda errors, samples, probability: tail(errors, samples, probability),
        # A tail is compared with δ, so its relative error matters at every size.
        noise=2**-1022,
    )


def _of_theorem(item: Theorem) -> Target:
    about = item.name, item.formula, item.inputs, item.evaluate, item.side
    return Target(*about, theorem=item, free=item.free)


_PAIR = (POSTERIOR, PRIOR)
_ALL = (
    *map(_of_theorem, CATALOGUE.values()),
    Target("binary-kl", "kl(q‖p)", (RISK, PROBABILITY), _binary_kl, ceiling=None),
    Target(
        "kl-divergence", "Σ Q ln(Q/P)", _PAIR, partial(_against_prior, kl_divergence), ceiling=None
    ),
    Target(
        "distribution-cross-entropy",
        "Σ Q ln(1/P)",
        _PAIR,
        partial(_against_prior, cross_entropy),
        ceiling=None,
    ),
    Target(
        "gaussian-kl",
        "KL(N(μ, σ²)‖N(μ₀, σ₀²))",
        (MEAN, STD, PRIOR_MEAN, PRIOR_STD),
        _gaussian_kl,
        ceiling=None,
    ),
    # Entropy enters a bound with a minus sign.
    Target("entropy", "Σ Q ln(1/Q)", (POSTERIOR,), entropy, "lower", ceiling=None),
    _tail("binomial-tail", "≤", lower_tail),
    _tail("binomial-upper-tail", ">", upper_tail),
)

TARGETS: Mapping[str, Target] = {target.name: target for target in _ALL}


def find_target(name: str) -> Target:
    spelled = str(name).lower().replace("_", "-").rstrip("-")
    if spelled in TARGETS:
        return TARGETS[spelled]
    near = get_close_matches(spelled, list(TARGETS), n=1)
    others = ", ".join(key for key in TARGETS if key not in CATALOGUE)
    raise InputError(
        f"there is nothing called {name!r} to check against"
        + (f"; did you mean {near[0]}?" if near else ".")
        + f" The names are the bounds of `certified list` that take a few numbers, and {others}"
    )
