"""Two-class linear models, by the angle between each row and the coefficients."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from certified.data.evidence.table import Array
from certified.models.adapters.rows import Rows
from certified.models.adapters.sklearn_votes import validated
from certified.models.adapters.vote import (
    FLOAT32,
    FLOAT64,
    hold_out_only,
    refuse_gaps,
    rounding_error,
)

LINEAR_MODELS = (
    "LinearDiscriminantAnalysis",
    "LinearSVC",
    "LogisticRegression",
    "LogisticRegressionCV",
    "PassiveAggressiveClassifier",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
)

# Within these lengths no score overflows, even in float32, and what underflows is below a rounding.
# For the theorem, every voter is wrong on a longer row: a fixed set, which must hold no row here.
_SHORTEST_WEIGHTS, _LONGEST_WEIGHTS, _LONGEST_ROW = 2.0**-100, 2.0**46, 2.0**80


@dataclass(frozen=True)
class Linear:
    """`weights` are the coefficients and then the intercept.

    A cosine is that of the angle between the weights and a row with a 1 appended. By
    Cauchy–Schwarz, the model's float score has the cosine's sign if that is beyond `library_error`.
    """

    model: Any
    weights: Array
    library_error: Fraction

    @property
    def cosine_error(self) -> float:
        """Bounds the error of `cosines`: three sums, two roots and a few products, twice over."""
        return float(8 * rounding_error(len(self.weights) + 8, FLOAT64))

    def cosines(self, rows: Rows, predicted: Array, first_row: int) -> Array:
        """Checked on every row against the model's own scores and its `predicted` classes."""
        matrix = validated(self.model, rows, np.float64)
        with np.errstate(over="ignore"):
            squares = matrix.multiply(matrix) if sparse.issparse(matrix) else matrix * matrix
            lengths = np.sqrt(np.asarray(squares.sum(axis=1)).ravel() + 1)
        if not (lengths <= _LONGEST_ROW).all():
            row = first_row + int(np.argmin(lengths <= _LONGEST_ROW))
            raise hold_out_only(f"row {row} (from 0) has a length beyond 10²⁴.")
        lengths *= np.linalg.norm(self.weights)
        cosines: Array = (matrix @ self.weights[:-1] + self.weights[-1]) / lengths
        gaps = np.abs(cosines - self.model.decision_function(rows) / lengths)
        gaps = np.maximum(gaps, np.where(predicted == 1, -cosines, cosines))
        refuse_gaps(gaps, float(self.library_error) + 2 * self.cosine_error, first_row)
        return cosines


def linear(model: Any) -> Linear:
    if len(model.classes_) != 2:
        raise hold_out_only(
            f"the Gaussian posterior covers two classes, and this model has {len(model.classes_)}."
        )
    coefficients = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    weights = np.append(np.ravel(coefficients).astype(np.float64), model.intercept_)
    if not _SHORTEST_WEIGHTS <= np.linalg.norm(weights) <= _LONGEST_WEIGHTS:
        raise hold_out_only("the model's coefficients are all zero, or extreme.")
    unit = FLOAT64 if coefficients.dtype == np.float64 else FLOAT32
    return Linear(model, weights, 2 * rounding_error(len(weights) + 2, unit))
