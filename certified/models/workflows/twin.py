"""A model that was trained on every labelled row, bounded through a twin that was not."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certified.claims.study import Study
from certified.claims.workflows import Twin
from certified.data.evidence.table import Array
from certified.errors import AssumptionError, CertifiedError, InputError
from certified.models.adapters.contents import objects_in
from certified.models.adapters.fitted import Fitted, brief, fitted, is_booster, package_of, some
from certified.models.adapters.rows import Rows, checked_rows, count_rows, own_copy, pick, take
from certified.models.feature_cells import feature_digests
from certified.models.labels import labels_of_outputs, match_labels
from certified.models.studies import is_function
from certified.models.workflows.overlap import check_apart
from certified.models.workflows.running import run, worked_against
from certified.pipeline.workflows.proving import Worked
from certified.pipeline.workflows.steps import differences
from certified.system.extras import require
from certified.system.progress import waiting

# Both are fixed, so that no split can be picked for its result.
HELD_OUT, _SEED = Fraction(1, 4), 0
_BY_HAND = (
    "Or fit a twin yourself on part of the rows, certify it on the rest, and give that certificate "
    "to carry_over"
)
_NEW_ROWS = "They must be new rows from the same source, which played no part in any training"


def through_twin(
    given: Any,
    rows: Rows,
    labels: Array,
    unlabelled: Any,
    study: Study,
    classes: Any,
    file: str | None,
) -> Worked:
    fresh = checked_rows(unlabelled, "unlabelled")
    if is_function(given) or not hasattr(given, "get_params"):
        raise InputError(
            f"a twin is fitted by the model's own recipe, and a {type(given).__name__} holds none. "
            f"Give an estimator that scikit-learn can clone, such as LGBMClassifier. {_BY_HAND}"
        )
    model, recipe = fitted(given), _recipe(given, rows)
    try:
        ran = run(given, fresh, classes, file)
    except InputError as error:
        raise InputError(f"with the unlabelled rows as X, {error}") from error
    shared = check_apart(rows, fresh, ("training rows", "unlabelled rows"), _NEW_ROWS)
    held, kept = split(count_rows(rows))
    targets = _targets(model, labels, classes)[kept]
    with waiting(f"Fitting the twin on {len(kept):,} rows"), _seeded():
        try:
            recipe.fit(own_copy(pick(rows, kept)), targets)
        except (CertifiedError, MemoryError):
            raise
        except Exception as error:
            raise InputError(
                f"the twin cannot be fitted on {len(kept):,} of the rows by fit(X, y) alone: "
                f"{brief(error)}. {_BY_HAND}"
            ) from error
    own = _classes_of(fitted(recipe), model, classes)
    tested = run(recipe, pick(rows, held), own)
    columns = {"label": labels[held], "twin": tested.predictions}
    step, sample = differences(columns, ("label", "twin"), labelled=True)
    digests = feature_digests(rows)
    workflow = Twin(len(kept), digests and digests.unordered)
    twins = run(recipe, fresh, own).predictions
    worked = worked_against(ran, "twin", twins, study, workflow, [step])
    readings = (*worked.sample.readings, *sample.readings, *shared)
    return replace(worked, sample=replace(worked.sample, labels=sample.labels, readings=readings))


def split(rows: int) -> tuple[Array, Array]:
    """The places that are held out, and the rest. NumPy never changes this generator's stream."""
    if not (held := int(rows * HELD_OUT)):
        raise InputError(f"{rows} rows are too few to hold some out for a twin")
    order = np.random.RandomState(_SEED).permutation(rows)
    return np.sort(order[:held]), np.sort(order[held:])


@contextmanager
def _seeded() -> Iterator[None]:
    """For seeds that only the fit sets to None, as a grid may."""
    state = np.random.get_state()
    np.random.seed(_SEED)
    try:
        yield
    finally:
        np.random.set_state(state)


def _recipe(model: Any, rows: Rows) -> Any:
    """The estimator before its fit, with nothing left in it that it learnt."""
    clone = require("sklearn.base", "sklearn", "Fitting a twin").clone
    try:
        recipe = clone(model)
    except Exception as error:
        raise InputError(f"the model cannot be cloned: {brief(error)}. {_BY_HAND}") from error
    parts = list(objects_in(recipe))
    kept = next(filter(_has_learnt, parts), recipe if _predicts(recipe, rows) else None)
    if kept is not None:
        raise AssumptionError(
            f"a clone of this model still holds a fitted {type(kept).__name__}, which may have "
            f"seen the rows that the twin must not. Put every step inside it unfitted. {_BY_HAND}"
        )
    for part in parts:
        # Without a seed, a second call would be a second try.
        if getattr(part, "__dict__", {}).get("random_state", _SEED) is None:
            part.random_state = _SEED
        # A model that was loaded from a file has the mean of its labels here.
        if package_of(part) == "xgboost" and hasattr(part, "get_params"):
            part.base_score = None
    return recipe


def _has_learnt(part: Any) -> bool:
    if any(is_booster(part, name) for name in ("xgboost", "lightgbm")) or hasattr(
        part, "state_dict"
    ):
        return True
    names = getattr(part, "__dict__", ()) if hasattr(part, "get_params") else ()
    return package_of(part) == "sklearn" and any(n.endswith("_") and n[0] != "_" for n in names)


def _predicts(recipe: Any, rows: Rows) -> bool:
    try:
        recipe.predict(own_copy(take(rows, slice(2))))
    except Exception:
        return False
    return True


def _targets(model: Fitted, labels: Array, classes: Any) -> Array:
    """The labels, coded as they were for the model."""
    if not (names := labels_of_outputs(model, classes)):
        return np.array(labels.tolist())
    matched = match_labels(labels, names, classes is not None)
    if unknown := matched.unknown():
        raise InputError(
            f"the model has no class {some(unknown)}, so these are not its training rows"
        )
    return np.array(model.outputs)[np.argsort(matched.of_outputs)[matched.of_rows]]


def _classes_of(twin: Fitted, model: Fitted, classes: Any) -> list[str] | None:
    """The twin's rows may lack a rare class."""
    if classes is None:
        return None
    names = dict(zip(model.outputs or (), labels_of_outputs(model, classes) or (), strict=True))
    return [names[output] for output in twin.outputs or ()]
