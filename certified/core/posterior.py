"""The weights of a vote and the prior on its voters, exactly."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from certified.errors import InputError

Result = TypeVar("Result")


@dataclass(frozen=True)
class Weights:
    """The columns with positive weight, out of `voters`, and their weights as coprime integers."""

    voters: int
    support: tuple[int, ...]
    integers: tuple[int, ...]

    @cached_property
    def total(self) -> int:
        return sum(self.integers)

    @cached_property
    def shares(self) -> tuple[Fraction, ...]:
        """Q on the support."""
        return tuple(Fraction(weight, self.total) for weight in self.integers)

    def dense(self) -> list[int]:
        by_column = dict(zip(self.support, self.integers, strict=True))
        return [by_column.get(column, 0) for column in range(self.voters)]


@dataclass(frozen=True)
class Prior:
    """A mass for every column, adding up to at most 1. `kind` is "uniform", "given" or "code"."""

    kind: str
    masses: tuple[Fraction, ...]


@dataclass(frozen=True)
class Posterior:
    """Weights with a prior that is positive wherever they are."""

    weights: Weights
    prior: Prior

    def __post_init__(self) -> None:
        for column in self.weights.support:
            if not self.prior.masses[column]:
                raise InputError(
                    f"prior[{column}] is 0 but weights[{column}] is positive, so the divergence "
                    "is infinite; the prior must allow every voter that has weight"
                )

    @cached_property
    def masses(self) -> tuple[Fraction, ...]:
        """P on the support."""
        return tuple(self.prior.masses[column] for column in self.weights.support)

    def measured(
        self, measure: Callable[..., Result], *arguments: Hashable, precision: int | None = None
    ) -> Result:
        """`measure(Q, P, *arguments)`, worked out once for all of a certificate's classes."""
        key = (measure, arguments, precision)
        if key not in self._measures:
            self._measures[key] = measure(self.weights.shares, self.masses, *arguments)
        result: Result = self._measures[key]
        return result

    @cached_property
    def _measures(self) -> dict[Hashable, Any]:
        return {}


@dataclass(frozen=True)
class DeclaredPosterior:
    """Any posterior, known only by its divergence from the prior."""

    kl: Fraction
