"""scikit-learn's trees, forests, Bagging, Voting and AdaBoost as votes."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from certified.core.exact.numbers import to_fraction
from certified.core.theorems.code_prior import split_at
from certified.core.trees import Split, Tree
from certified.data.evidence.table import SOFT_TOTAL, Array
from certified.errors import AssumptionError
from certified.models.adapters.rows import Rows, dense
from certified.models.adapters.spelling import Shape, spell, tree_vote
from certified.models.adapters.vote import (
    FLOAT32,
    FLOAT64,
    Vote,
    hold_out_only,
    prior_by_place,
    quantisation_error,
    quantised,
    rounding_error,
)

TREES = ("DecisionTreeClassifier", "ExtraTreeClassifier")
FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier")

# How far, for each class, a member's probabilities may be from adding up to 1: four float32 ulps.
_SUM_ERROR = 4 * FLOAT32


def sklearn_type(model: object) -> str:
    """The name of one of scikit-learn's own classes, and "" for a subclass, which may differ."""
    return type(model).__name__ if type(model).__module__.startswith("sklearn.") else ""


def validated(model: Any, rows: Rows, dtype: object = None) -> Rows:
    """The rows as an ensemble hands them to its members."""
    from sklearn.utils.validation import validate_data

    return validate_data(
        model,
        rows,
        reset=False,
        accept_sparse="csr",
        dtype=dtype,
        ensure_all_finite=False,
        allow_nd=True,
    )


def shape_of(estimator: Any) -> Shape:
    tree = estimator.tree_
    features, thresholds, missing = tree.feature, tree.threshold, tree.missing_go_to_left

    def split(node: int) -> tuple[Split, bool]:
        return split_at(features[node], thresholds[node], missing_left=missing[node]), False

    return Shape(tree.children_left, tree.children_right, split)


def single_tree(model: Any) -> Vote:
    def votes(rows: Rows) -> Array:
        return _indices(model, model.predict(rows))[:, None]

    return Vote([Fraction(1)], votes, False, Fraction(0))


def described_tree(model: Any) -> Vote:
    weighted = [(_class_tree(model), Fraction(1))]
    return tree_vote(weighted, dense, model.n_features_in_, len(model.classes_), Fraction(0))


def forest(model: Any) -> Vote:
    """`predict` takes the mean of the trees' probabilities, not of their votes."""
    _check_whole(model)
    values = [member.tree_.value[:, 0, :] for member in model.estimators_]

    def probabilities(rows: Rows) -> Array:
        leaves = model.apply(rows)
        return np.stack([value[leaves[:, index]] for index, value in enumerate(values)], axis=1)

    return _soft_vote(model, [Fraction(1)] * len(values), probabilities, FLOAT64)


def bagging(model: Any) -> Vote:
    """A member sees only its own columns, and may know only some of the classes."""
    _check_whole(model)
    members = list(zip(model.estimators_, model.estimators_features_, strict=True))

    def probabilities(rows: Rows) -> Array:
        matrix = validated(model, rows)
        result = np.zeros((matrix.shape[0], len(members), len(model.classes_)))
        for index, (member, columns) in enumerate(members):
            if hasattr(member, "predict_proba"):
                result[:, index, member.classes_] = member.predict_proba(matrix[:, columns])
            else:
                result[np.arange(len(result)), index, member.predict(matrix[:, columns])] = 1
        return result

    return _soft_vote(model, [Fraction(1)] * len(members), probabilities, FLOAT64)


def voting(model: Any) -> Vote:
    """The voters are the members that were not dropped; the prior counts the dropped ones too."""
    given = [1] * len(model.estimators) if model.weights is None else model.weights
    kept = [w for (_, member), w in zip(model.estimators, given, strict=True) if member != "drop"]
    members = model.estimators_
    if len(kept) != len(members):
        raise AssumptionError("the model's members have changed since it was fitted; fit it again")
    weights = _own_weights(kept)
    prior = [Fraction(1, len(given))] * len(kept) if len(kept) < len(given) else None

    def answers(method: str) -> Callable[[Rows], Array]:
        return lambda rows: np.stack([getattr(each, method)(rows) for each in members], axis=1)

    if model.voting == "soft":
        # If every member answers in float32, so does numpy's average.
        return _soft_vote(model, weights, answers("predict_proba"), FLOAT32, prior)
    whole = all(weight.denominator == 1 for weight in weights) and sum(weights) < 2**53
    error = Fraction(0) if whole else rounding_error(len(weights) + 1, FLOAT64) * sum(weights)

    def votes(rows: Rows) -> Array:
        named = answers("predict")(rows)
        if not np.isin(named, range(len(model.classes_))).all():
            raise hold_out_only(
                "Voting numbers its classes from 0, but a member answers with other labels, as one "
                "that was fitted separately may."
            )
        return named.astype(np.intp)

    return Vote(weights, votes, False, error, prior=prior)


def adaboost(model: Any) -> Vote:
    """SAMME. After an early stop the weights are padded with zeros, which have no member."""
    weights = _own_weights(model.estimator_weights_[: len(model.estimators_)])
    classes, total = len(model.classes_), sum(weights)

    def votes(rows: Rows) -> Array:
        matrix = validated(model, rows)
        answers = [member.predict(matrix) for member in model.estimators_]
        return _indices(model, np.stack(answers, axis=1))

    def scores(rows: Rows) -> Array:
        # A member adds w to its class and −w/(C − 1) to each other class.
        decision = model.decision_function(rows)
        table = np.stack([-decision, decision], axis=1) / 2 if decision.ndim == 1 else decision
        return np.asarray(table * float(total) * (classes - 1) / classes)

    error = 4 * rounding_error(len(model.estimator_weights_) + 8, FLOAT64) * total
    return Vote(weights, votes, False, error, scores, prior=prior_by_place(len(weights)))


def described_adaboost(model: Any) -> Vote:
    for member in model.estimators_:
        if sklearn_type(member) not in TREES:
            raise hold_out_only(
                f"the prior covers trees only, and this AdaBoost has a {type(member).__name__} "
                "as a member."
            )
    plain = adaboost(model)
    weighted = zip(map(_class_tree, model.estimators_), plain.weights, strict=True)
    classes = len(model.classes_)
    return tree_vote(weighted, dense, model.n_features_in_, classes, plain.error, plain.scores)


def _check_whole(model: Any) -> None:
    if len(model.estimators_) != model.n_estimators:
        raise hold_out_only(
            f"the model has {len(model.estimators_)} members but n_estimators is "
            f"{model.n_estimators}, and no prior pays for picking members afterwards. Pass the "
            "model as it was fitted, with the weight 0 for those to leave out."
        )


def _class_tree(estimator: Any) -> Tree:
    return spell(shape_of(estimator), estimator.tree_.value[:, 0, :].argmax(axis=1), "float32")


def _indices(model: Any, labels: Array) -> Array:
    return np.asarray(np.searchsorted(model.classes_, labels))


def _own_weights(values: Sequence[object]) -> list[Fraction]:
    weights = [to_fraction(value, "a weight of the model") for value in values]
    if min(weights) < 0:
        raise hold_out_only(
            f"member {weights.index(min(weights))} of the model has a negative weight, so the "
            "model is not an average of its members."
        )
    return weights


def _soft_vote(
    model: Any,
    weights: Sequence[Fraction],
    probabilities: Callable[[Rows], Array],
    unit: Fraction,
    prior: Sequence[Fraction] | None = None,
) -> Vote:
    classes, total = len(model.classes_), sum(weights)

    def votes(rows: Rows) -> Array:
        # The slack needs proper probabilities. For the theorem, let every voter be wrong on each
        # input where a member gives others: that set is fixed beforehand, and holds no row here.
        table = probabilities(rows).astype(np.float64)
        off = np.abs(table.sum(axis=2) - 1)
        proper = (off <= float(classes * _SUM_ERROR)) & (table.min(axis=2) >= -1 / SOFT_TOTAL)
        if not proper.all():
            raise hold_out_only(
                f"member {np.argwhere(~proper)[0, 1]} of the model gives probabilities that are "
                "negative or do not add up to 1."
            )
        return quantised(table)

    def scores(rows: Rows) -> Array:
        return np.asarray(model.predict_proba(rows), dtype=np.float64) * float(total)

    error = classes * _SUM_ERROR + quantisation_error(classes)
    error += 4 * rounding_error(len(weights) + 4, unit)
    return Vote(weights, votes, True, error * total, scores, prior=prior)
