"""Taking a scikit-learn pipeline apart, and judging which of its steps learnt from the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from certified.models.adapters.fitted import package_of
from certified.models.adapters.rows import Rows, own_copy
from certified.models.adapters.sklearn_votes import sklearn_type
from certified.models.adapters.vote import hold_out_only

# Their fit looks at nothing but the number of columns; a frozen step is not fitted at all.
_LEARN_NOTHING = (
    "Binarizer",
    "FeatureHasher",
    "FrozenEstimator",
    "FunctionTransformer",
    "HashingVectorizer",
    "Normalizer",
    "PolynomialFeatures",
)


@dataclass(frozen=True)
class Unwrapped:
    steps: Sequence[tuple[str, Any]]
    final: Any

    def transform(self, rows: Rows) -> Rows:
        rows = own_copy(rows)
        for _, step in self.steps:
            rows = step.transform(rows)
        return rows


def unwrap(model: Any) -> Unwrapped:
    steps: list[tuple[str, Any]] = []
    while sklearn_type(model) in ("Pipeline", "FrozenEstimator"):
        if sklearn_type(model) == "Pipeline":
            steps += [(name, step) for name, step in model.steps[:-1] if not _is_idle(step)]
            model = model.steps[-1][1]
        else:
            model = model.estimator
    return Unwrapped(steps, model)


def refuse_fitted_steps(steps: Sequence[tuple[str, Any]], final: Any) -> None:
    for name, step in steps:
        kind = sklearn_type(step)
        if kind in ("Pipeline", "FeatureUnion"):
            refuse_fitted_steps(step.steps if kind == "Pipeline" else step.transformer_list, final)
        elif kind == "ColumnTransformer" and not _selects_by_function(step):
            refuse_fitted_steps([(part, inner) for part, inner, _ in step.transformers_], final)
            if step.sparse_threshold and package_of(final) == "xgboost":
                raise hold_out_only(
                    f"the pipeline's step {name!r} chose a sparse or a dense output from these "
                    "rows, and to XGBoost a sparse zero is a missing value. Give the step "
                    "sparse_threshold=0."
                )
        elif not (_is_idle(step) or kind in _LEARN_NOTHING or _has_fixed_categories(step)):
            raise hold_out_only(
                f"the pipeline's step {name!r} ({type(step).__name__}) was fitted on these rows "
                "too, and no prior pays for what it learnt. Fit it on other rows and wrap it in "
                "sklearn.frozen.FrozenEstimator, or give an encoder the categories that the data's "
                "definition lists, not those found in these rows."
            )


def _is_idle(step: object) -> bool:
    return step is None or isinstance(step, str)


def _selects_by_function(step: Any) -> bool:
    """A function may look at the values; scikit-learn's own selector sees names and types only."""
    return any(
        callable(columns) and sklearn_type(columns) != "make_column_selector"
        for _, _, columns in step.transformers
    )


def _has_fixed_categories(step: Any) -> bool:
    return (
        sklearn_type(step) in ("OneHotEncoder", "OrdinalEncoder")
        and not isinstance(step.categories, str)
        and step.min_frequency is None
        and step.max_categories is None
    )
