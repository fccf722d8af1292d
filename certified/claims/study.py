"""What is to be claimed, fixed before the rows are seen, and how the claims share δ."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from certified.claims.questions.parts import Candidate, Candidates, Columns, Question
from certified.core.exact.rounding import Side

# A rule's free parameters, by name.
Witness = Mapping[str, Any]

MAX_DRAWS = 2**20
DEFAULT_ROUNDS = 50


@dataclass(frozen=True)
class Quantity:
    """What a claim bounds without a `Question`: its name in a certificate, and in a sentence."""

    name: str
    words: str


TRUE_ERROR = Quantity("true-error", "true error")
GIBBS_RISK = Quantity("gibbs-risk", "Gibbs risk")


@dataclass(frozen=True)
class Claim:
    """One side of a quantity, on the rows of one class or group or, if that is None, on all."""

    label: str | None = None
    side: Side = "upper"
    quantity: Quantity | Question = TRUE_ERROR


OVERALL = Claim()


@dataclass(frozen=True)
class Study:
    """What is to be claimed, fixed before the rows are seen. Made by `Study.load`."""

    seen_by: str
    delta: Fraction  # what the claims state
    safe_delta: Fraction  # its smaller reading, if it was a float
    method: str | None = None  # None leaves the rule to the registry
    # From here to `rounds`, only for a study without `questions`: a vote's true error.
    per_class: bool = False
    interval: bool = False
    max_draws: int = MAX_DRAWS
    draws: int | None = None
    fit_weights: str | None = None
    rounds: int = DEFAULT_ROUNDS
    control: str = "all-bounds"
    attempts: int = 1
    about: tuple[tuple[str, str], ...] = ()
    columns: Columns = field(default_factory=Columns)
    candidates: Candidates | None = None
    questions: tuple[Question, ...] = ()

    @classmethod
    def load(cls, source: "str | os.PathLike[str] | Mapping[str, Any]") -> "Study":
        """Read and check a TOML file, or a dict with the same keys."""
        from certified.claims.questions.reading import file_table, study_fields

        if isinstance(source, str | os.PathLike):
            return cls(**study_fields(file_table(source), os.fspath(source)))
        return cls(**study_fields(source, "the study"))

    def to_dict(self) -> dict[str, Any]:
        """The normal form, which certificates embed and `load` reads."""
        from certified.claims.questions.reading import normal_form

        keys = ("seen_by", "delta", "control", "attempts", "method", "about", "columns")
        table = {key: getattr(self, key) for key in (*keys, "candidates")}
        return dict(normal_form(table | {"claims": self.questions}))

    @property
    def digest(self) -> str:
        """Of the normal form, so comments, order of keys and `5%` for `0.05` do not change it."""
        from certified.data.columns.rows import digest_of

        return digest_of(self.to_dict())

    @property
    def options(self) -> dict[Candidate, Fraction]:
        """Each way to predict, and what choosing it in one of the attempts divides δ by."""
        if (given := self.candidates) is None:
            threshold, column = self.columns.threshold, self.columns.prediction or "prediction"
            return {column if threshold is None else threshold: Fraction(self.attempts)}
        ways: Sequence[Candidate] = given.thresholds or given.predictions or ()
        masses = given.prior or [Fraction(1, len(ways))] * len(ways)
        return {way: self.attempts / mass for way, mass in zip(ways, masses, strict=True)}

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("upper", "lower") if self.interval else ("upper",)

    def shares(self, labels: Sequence[str | None] = ()) -> dict[Claim, Fraction]:
        """Each claim with its share of δ, given the labels that occur.

        How many occur depends on the rows, so the share of the claims on all rows must not.
        """
        scopes: dict[str | None, Fraction] = {None: Fraction(1, 2 if self.per_class else 1)}
        if self.per_class:
            scopes |= {label: Fraction(1, 2 * len(labels)) for label in labels}
        return {
            Claim(label, side): share / len(self.sides)
            for label, share in scopes.items()
            for side in self.sides
        }
