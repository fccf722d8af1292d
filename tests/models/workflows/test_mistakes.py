"""The honest slips that would make a workflow's claim false, and the models that it must take."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from safetensors.numpy import save_file
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from certified import (
    AssumptionError,
    InputError,
    carry_over,
    certify,
    certify_gaussian,
    certify_gibbs,
)
from certified.models.workflows.overlap import check_apart
from tests.models.workflows.examples import (
    TRAIN,
    UNLABELLED,
    VALID,
    VOTES,
    W,
    booster,
    errors,
    example,
    gaussian,
    tree,
)

pytestmark = pytest.mark.filterwarnings("ignore:The argument 'eval_set'")
ALL_ROWS = tuple(map(np.concatenate, zip(TRAIN, VALID, strict=True)))


def stopped(library):
    """With the rounds that it predicts with."""
    if library == "lightgbm":
        stop = [lightgbm.early_stopping(3, verbose=False)]
        model = lightgbm.LGBMClassifier(learning_rate=0.5, verbose=-1)
        return model.fit(*TRAIN, eval_set=[TRAIN, VALID], callbacks=stop), model.best_iteration_
    if library == "xgboost":
        model = xgboost.XGBClassifier(early_stopping_rounds=3)
        return model.fit(*TRAIN, eval_set=[TRAIN, VALID], verbose=False), model.best_iteration + 1
    pytest.importorskip("sklearn", minversion="1.7", reason="X_val is newer")
    model = HistGradientBoostingClassifier(
        learning_rate=0.5, early_stopping=True, n_iter_no_change=3
    )
    return model.fit(*TRAIN, X_val=VALID[0], y_val=VALID[1]), model.n_iter_


@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "sklearn"])
def test_early_stopping_is_paid_for_on_the_rows_that_stopped_it_and_no_others(library, caplog):
    model, rounds = stopped(library)
    certificate = certify(model, *VALID, seen_by="selection")
    assert certificate.workflow.rounds == rounds < 50 and not caplog.text
    assert certificate.sample_error * 200 == (model.predict(VALID[0]) != VALID[1]).sum()
    for rows in (TRAIN, ALL_ROWS):
        with pytest.raises(AssumptionError, match="do not look like the rows that stopped"):
            certify(model, *rows, seen_by="selection")
    with pytest.raises(AssumptionError, match="model 1: these do not look like"):
        certify([tree(1), model], *TRAIN, seen_by="selection")
    assert "that it recorded when it stopped" in str(certificate)
    wrapped = [FixedThresholdClassifier(model, threshold=cut) for cut in (0.4, 0.5)]
    assert certify(wrapped, *VALID, seen_by="selection").workflow.rounds == rounds
    listed = certify({"tree": tree(1), "stopped": model}, *VALID, seen_by="selection")
    assert listed.chosen == "stopped"
    assert listed.events[0].options.exact == 2 * certificate.events[0].options.exact


@pytest.mark.parametrize("subsample", [1, 0.3])
def test_a_model_that_split_its_own_rows_is_refused_on_them(subsample):
    model = GradientBoostingClassifier(n_iter_no_change=1, subsample=subsample, random_state=0)
    with pytest.raises(AssumptionError, match="sets aside itself"):
        certify(model.fit(*TRAIN), *TRAIN, seen_by="selection")
    assert certify(model, *VALID, seen_by="selection").workflow.rounds == model.n_estimators_


def test_the_winner_alone_does_not_show_what_was_chosen(caplog):
    for given in (tree(4), [tree(4)], tree(4).predict):
        with pytest.raises(AssumptionError, match="List every model"):
            certify(given, *VALID, seen_by="selection")
    certify(booster(), *VALID, seen_by="selection")
    assert "no sign of early stopping" in caplog.text


def test_looser_routes_and_refusals_point_to_the_tighter_ones():
    assert 'seen_by="selection"' in str(certify(stopped("lightgbm")[0], *VALID, seen_by="weights"))
    assert "unlabelled=" in str(certify(tree(2), *TRAIN, seen_by="model"))
    scaled = make_pipeline(StandardScaler(), LogisticRegression()).fit(*TRAIN)
    with pytest.raises(AssumptionError, match="unlabelled="):
        certify(scaled, *TRAIN, seen_by="model")


def through_twin(model, X=TRAIN[0], y=TRAIN[1], unlabelled=UNLABELLED, **more):
    return certify(model, X, y, seen_by="model", unlabelled=unlabelled, **more)


def test_a_search_over_a_pipeline_is_fitted_again_whole_and_always_alike():
    pipeline = make_pipeline(StandardScaler(), DecisionTreeClassifier(splitter="random"))
    search = GridSearchCV(
        pipeline, {"decisiontreeclassifier__random_state": [None, None]}, cv=KFold(2, shuffle=True)
    )
    X, unlabelled = (pd.DataFrame(rows, columns=[*"abc"]) for rows in (TRAIN[0], UNLABELLED))
    y = pd.Series(np.array(["no", "yes"])[TRAIN[1]])
    first, second = (
        through_twin(search.fit(X, y) if fit else search, X, y, unlabelled) for fit in (1, 0)
    )
    assert first == second and first.bound.upper < 0.7
    assert pipeline[-1].random_state is None


def test_coded_labels_are_coded_for_the_twin_too():
    model, names = xgboost.XGBClassifier(n_estimators=3).fit(*TRAIN), ["yes", "no"]
    named = through_twin(model, y=np.array(names)[TRAIN[1]], classes=names)
    assert named.bound == through_twin(model).bound


@pytest.mark.parametrize(
    "model",
    [
        lambda: FrozenEstimator(tree(4)),
        lambda: CalibratedClassifierCV(FrozenEstimator(tree(4)), cv=2),
        lambda: make_pipeline(
            FrozenEstimator(StandardScaler().fit(TRAIN[0])), LogisticRegression()
        ),
    ],
)
def test_a_twin_may_keep_nothing_that_was_learnt(model):
    with pytest.raises(AssumptionError, match="still holds a fitted"):
        through_twin(model().fit(*TRAIN))


@pytest.mark.parametrize(
    "rows",
    [TRAIN[0], TRAIN[0][::-2], TRAIN[0].astype(np.float32), np.r_[UNLABELLED, TRAIN[0][:30]]],
)
def test_the_training_rows_are_not_unlabelled_rows(rows):
    with pytest.raises(AssumptionError, match="chance does not explain"):
        through_twin(tree(4), unlabelled=rows)


@pytest.mark.parametrize("kinds", [2, 10, 300, 3000])
def test_rows_that_are_equal_by_chance_pass_and_copies_of_them_do_not(kinds):
    for seed in range(10):
        used, fresh = np.random.default_rng(seed).integers(kinds, size=(2, 300, 1))
        assert "taken for chance" in check_apart(used, fresh, ("used", "fresh"), "")[0]
    with pytest.raises(AssumptionError):
        check_apart(used, used[100:], ("used", "fresh"), "")


OLD, NEW = tree(4).predict(UNLABELLED), tree(3).predict(UNLABELLED)
PER_PATIENT = {"seen_by": "nobody", "unit": "patient", "data": {"patient": np.arange(200) // 2}}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: carry_over(example("list"), tree(2), tree(3), UNLABELLED), "not the certified"),
        (lambda: carry_over(example("list"), tree(4), tree(3), VALID[0]), "trained or chose"),
        (lambda: carry_over(example("twin"), tree(4), tree(3), TRAIN[0]), "trained or chose"),
        (lambda: carry_over(example("list"), OLD, NEW, delta=0.05), "above the old"),
        (lambda: carry_over(example("list"), OLD, NEW[1:]), "differ in length"),
        (lambda: carry_over(example("list"), OLD, NEW / 2 + 0.1), "not a class"),
        (lambda: carry_over(example("list"), OLD, NEW + 2), "Code them alike"),
        (lambda: carry_over(example("list"), OLD, tree(3)), "either two models"),
        (lambda: carry_over(example("gibbs"), OLD, NEW), "drawn afresh"),
        (lambda: carry_over(certify(tree(4), *VALID, **PER_PATIENT), OLD, NEW), "over units"),
        (lambda: through_twin(tree(4), per_class=True), "does not go with per_class"),
        (lambda: through_twin(tree(4), bits=9), "two routes"),
        (lambda: through_twin(tree(4).predict), "holds none"),
        (lambda: through_twin(stopped("xgboost")[0]), "cannot be fitted"),
        (lambda: certify(tree(4), *TRAIN, seen_by="nobody", bits=9), 'needs seen_by="model"'),
        (lambda: certify(tree(4), *TRAIN, seen_by="model", bits=0), "bits must be from 1"),
        (lambda: certify([tree(4), None], *VALID, seen_by="selection"), "model 1: "),
        (lambda: certify_gibbs(VOTES, VALID[1], seen_by="model"), "uniform prior"),
        (lambda: certify_gibbs(losses=VOTES * 1.5), r"losses\[\d+, 0\] is 1.5"),
        (lambda: certify_gibbs(losses=pd.DataFrame({"a": [0], "label": [1]})), "column of labels"),
        (lambda: certify_gibbs(VOTES), "either votes and their labels"),
        (lambda: gaussian(lambda w, X, y: errors(W, X, y)), "weights of its own"),
        (lambda: gaussian(lambda w, X, y: errors(w, X, y).mean()), "not their mean"),
        (lambda: gaussian(lambda w, X, y: errors(w, X - X.mean(axis=0), y)), "among other rows"),
        (lambda: gaussian(lambda w, X, y: abs(X @ w)), r"must lie in \[0, 1\]"),
        (lambda: carry_over(example("list"), OLD, OLD), "one and the same"),
        (lambda: carry_over(example("list"), OLD / 2 + 0.1, NEW / 2 + 0.1), "not a class"),
        (lambda: gaussian(prior_mean=W[:]), "the same memory"),
        (lambda: gaussian(prior_rows=(0, 50)), "positions in X"),
        (lambda: gaussian(prior_rows=50), "positions in X"),
        (lambda: gaussian(prior_rows=TRAIN[1]), "a mask must hold booleans"),
        (lambda: gaussian(prior_rows=slice(None)), "every row"),
        (lambda: gaussian(std=-3.0), "not its logarithm"),
        (lambda: gaussian(prior_std=[0.1, 0.2]), "has the shape"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises((InputError, AssumptionError), match=cause):
        call()


def test_weights_in_any_form_and_tensors_that_are_not_random(tmp_path):
    def losses(weights, X, y):
        assert weights["w"].dtype == np.float32 and weights["shift"] == 0.25
        return errors(weights["w"], X + weights["shift"], y)

    mean = {"shift": np.array([0.25]), "w": W.astype(np.float32)}
    given = {"mean": mean, "std": {"w": np.full(3, 0.1)}, "prior_mean": mean | {"w": W}}
    for name, tensors in given.items():
        save_file(tensors, tmp_path / name)
    saved = gaussian(losses, **{name: tmp_path / name for name in given})
    assert saved.bound == gaussian(losses, **given).bound and len(saved.attachments) == 3
    with pytest.raises(AssumptionError, match=r"mean\['shift'\] is not random"):
        gaussian(losses, **given | {"prior_mean": {"shift": np.zeros(1), "w": W}})
    layers = gaussian(
        lambda w, X, y: errors(np.concatenate(w), X, y), mean=[W[:1], W[1:]], prior_mean=0
    )
    assert layers.workflow.weights == 3


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_loaded_model_still_knows_its_training_rows(library, caplog):
    model = stopped(library)[0]
    if library == "xgboost":
        loaded = xgboost.Booster(model_file=model.get_booster().save_raw("json"))
        certify(loaded, *ALL_ROWS, seen_by="selection")
        assert "the bound may be false" in caplog.text
    else:
        loaded = lightgbm.Booster(model_str=model.booster_.model_to_string())
    assert (
        certify(loaded, *VALID, seen_by="selection").bound
        == certify(model, *VALID, seen_by="selection").bound
    )
    with pytest.raises(AssumptionError, match="leaves of its first tree"):
        certify(loaded, *TRAIN, seen_by="selection")


def test_the_priors_rows_in_a_frame_with_an_index():
    X = pd.DataFrame(TRAIN[0]).sample(frac=1, random_state=0)
    given = {"mean": W, "std": 0.1, "prior_mean": 0, "prior_std": 1, "draws": 5}
    mask = pd.Series(X.index.isin(X.index[:50]), X.index)
    for rows, cause in (
        (X.index[:50], "labels or positions"),
        (mask.sort_index(), "different orders"),
    ):
        with pytest.raises(InputError, match=cause):
            certify_gaussian(errors, X, TRAIN[1], prior_rows=rows, **given)
    assert certify_gaussian(
        errors, X, TRAIN[1], prior_rows=mask, **given
    ).workflow.prior_ranges == [[0, 50]]


def test_a_function_that_loads_each_draw_leaves_the_posterior_as_it_was():
    def losses(weights, X, y):
        own[:] = weights
        return errors(own, X, y)

    own = W.copy()
    assert gaussian(losses, mean=own) == example("gaussian") and (own == W).all()
