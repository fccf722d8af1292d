"""A scikit-learn classifier that is learnt by minimising its own certified error."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from certified.claims.options import read_study
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.numbers import Number, shown, to_integer
from certified.core.trees import Tree, leaves_reached
from certified.data.evidence.classes import read_classes
from certified.data.evidence.dependence import warn_of_dependence
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.models.estimator import storage
from certified.models.trees import certify_trees
from certified.search.boosting import whole_weights
from certified.search.weights import search_weights
from certified.search.weights.smooth import Target
from certified.search.weights.stumps import StumpPool
from certified.system.files import PathLike

_FEATURES: dict[str, Any] = {"dtype": (np.float64, np.float32), "ensure_all_finite": "allow-nan"}


class CertifiedVoteClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A weighted vote of stumps, chosen to have the least certified error.

    `fit` uses all the rows and leaves `certificate_`: with probability at least 1 − `delta`, the
    true error of `predict` is at most `certificate_.bound`. The stumps are paid for under the code
    prior, so `max_voters` and `thresholds` (tried per feature) may be tuned on the same rows. The
    features and the list of classes must not have been chosen from them.
    """

    def __init__(self, delta: Number = 0.05, max_voters: int = 100, thresholds: int = 32) -> None:
        self.delta = delta
        self.max_voters = max_voters
        self.thresholds = thresholds

    @own_arithmetic
    def fit(self, X: Any, y: Any) -> Self:
        """Find the vote and certify it. Every class that can occur must be in `y`."""
        study = read_study(seen_by="model", delta=self.delta)
        voters, thresholds = self._count("max_voters"), self._count("thresholds")
        given = X, y
        X, y = validate_data(self, X, y, **_FEATURES)
        check_classification_targets(y)
        warn_of_dependence(*given)
        classes, labels = np.unique(y, return_inverse=True)
        names = read_classes(classes, real=False)
        trees, weights = [Tree((0,))], [1]
        if len(classes) > 1:
            pool = StumpPool(X, labels, len(classes), thresholds)
            best, *_ = search_weights(pool, Target(len(y), study.delta, max_voters=voters), [])
            trees = [pool.tree(column) for column in best.columns]
            weights = whole_weights(best.weights)
        self.certificate_ = certify_trees(trees, weights, X, y, names, delta=self.delta)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> Array:
        """The class with the most weight. The certificate counts every tie as an error."""
        scores = self._scores(X)
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def decision_function(self, X: Any) -> Array:
        """The share of the weight on each class; with two classes, the second's lead."""
        scores = self._scores(X)
        shares = scores / scores.sum(axis=1, keepdims=True)
        return np.asarray(shares[:, 1] - shares[:, 0] if len(self.classes_) == 2 else shares)

    def save(self, path: PathLike) -> None:
        """Write the fitted classifier as JSON, with its certificate."""
        check_is_fitted(self)
        storage.save(self, path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open what `save` wrote. Loading runs no code, and does not verify the certificate."""
        classifier = cls()
        storage.load_into(classifier, path)
        return classifier

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "certificate_")

    @own_arithmetic
    def _scores(self, X: Any) -> Array:
        """Exact sums over the certificate's own voters, so what predicts is what is certified."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_FEATURES)
        scores, rows = np.zeros((len(X), len(self.classes_)), np.int64), np.arange(len(X))
        for tree, weight, columns in storage.voters(self.certificate_, self.classes_):
            scores[rows, columns[leaves_reached(tree, X)]] += weight
        return scores

    def _count(self, name: str) -> int:
        count = to_integer(getattr(self, name), name)
        if count < 1:
            raise InputError(f"{name} must be at least 1, not {shown(count)}")
        return count
