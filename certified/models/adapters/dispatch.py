"""Which adapter describes which model. A subclass gets none, since its `predict` may differ."""

from collections.abc import Callable
from typing import Any

from certified.models.adapters import lightgbm_trees, sklearn_boosting, sklearn_votes, xgboost_trees
from certified.models.adapters.fitted import package_of
from certified.models.adapters.rows import Rows
from certified.models.adapters.tree_sums import TreeSum, described_vote, member_vote
from certified.models.adapters.vote import Vote, hold_out_only
from certified.system.caller import option

Kind = tuple[str, str]

_TREE_SUMS: dict[Kind, Callable[[Any, Rows], TreeSum]] = {
    ("sklearn", "GradientBoostingClassifier"): sklearn_boosting.gradient_boosting,
    ("sklearn", "HistGradientBoostingClassifier"): sklearn_boosting.hist_gradient_boosting,
    ("xgboost", "XGBClassifier"): xgboost_trees.tree_sum,
    ("xgboost", "XGBRFClassifier"): xgboost_trees.tree_sum,
    ("xgboost", "Booster"): xgboost_trees.tree_sum,
    ("lightgbm", "LGBMClassifier"): lightgbm_trees.tree_sum,
    ("lightgbm", "Booster"): lightgbm_trees.tree_sum,
}

_MEMBERS: dict[str, Callable[[Any], Vote]] = {
    **dict.fromkeys(sklearn_votes.TREES, sklearn_votes.single_tree),
    **dict.fromkeys(sklearn_votes.FORESTS, sklearn_votes.forest),
    "AdaBoostClassifier": sklearn_votes.adaboost,
    "BaggingClassifier": sklearn_votes.bagging,
    "VotingClassifier": sklearn_votes.voting,
}

_DESCRIPTIONS: dict[str, Callable[[Any], Vote]] = {
    **dict.fromkeys(sklearn_votes.TREES, sklearn_votes.described_tree),
    "AdaBoostClassifier": sklearn_votes.described_adaboost,
}


def vote_of_members(model: Any, sample: Rows) -> Vote:
    """The model as a vote of its members. `sample` is some of its input."""
    if read := _TREE_SUMS.get((package_of(model), type(model).__name__)):
        return member_vote(read(model, sample))
    if adapt := _MEMBERS.get(sklearn_votes.sklearn_type(model)):
        return adapt(model)
    if hasattr(model, "best_estimator_"):
        raise hold_out_only(
            f"if this {type(model).__name__} never saw these rows, certify its best_estimator_. "
            "If it did, it chose more than weights."
        )
    raise hold_out_only(
        f"a {type(model).__name__} is not known to be a vote of members, as "
        f"{option('seen_by', 'weights')} needs."
    )


def vote_of_trees(model: Any, sample: Rows) -> Vote:
    """The model as a vote of described trees."""
    if read := _TREE_SUMS.get((package_of(model), type(model).__name__)):
        return described_vote(read(model, sample))
    if adapt := _DESCRIPTIONS.get(sklearn_votes.sklearn_type(model)):
        return adapt(model)
    if hasattr(model, "best_estimator_"):
        raise hold_out_only(
            f"this {type(model).__name__} tuned its model on these rows. Its best_estimator_ may "
            "be certified on them if that is a tree, boosted trees or a linear model, and neither "
            "a pipeline step nor the coding of a column was tuned; a tuned forest may not."
        )
    raise hold_out_only(
        f"no theorem here covers a {type(model).__name__} on its own training rows, only trees, "
        "boosted trees, bagged trees and two-class linear models."
    )
