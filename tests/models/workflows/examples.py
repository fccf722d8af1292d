"""One small certificate by each route."""

from functools import cache

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from certified import carry_over, certify, certify_gaussian, certify_gibbs

W = np.array([1.0, -2.0, 0.5])


def rows(count, seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(count, 3)).round(6)
    return X, (X @ W + generator.normal(size=count) / 2 > 0).astype(int)


TRAIN, VALID, (UNLABELLED, _) = rows(300, 0), rows(200, 1), rows(250, 2)
VOTES = (VALID[0] * np.sign(W) > 0).astype(int)


@cache
def tree(depth):
    return DecisionTreeClassifier(max_depth=depth, random_state=0).fit(*TRAIN)


@cache
def booster():
    return AdaBoostClassifier(n_estimators=5, random_state=0).fit(*TRAIN)


def errors(weights, X, y):
    return (X @ weights > 0) != y


def gaussian(losses=errors, **changes):
    given = {"mean": W, "std": 0.1, "prior_mean": W * 0.9, "prior_rows": range(50), "draws": 200}
    given |= {} if "prior_std" in changes else {"prior_grid": [0.01, 0.2, 5]}
    return certify_gaussian(losses, *TRAIN, **given | changes)


ROUTES = {
    "rounds": lambda **more: certify(booster(), *VALID, seen_by="selection", **more),
    "list": lambda **more: certify(
        [tree(1), tree(4), tree(2)], *VALID, seen_by="selection", **more
    ),
    "compression": lambda **more: certify(tree(2), *TRAIN, seen_by="model", bits=60, **more),
    "twin": lambda **more: certify(tree(4), *TRAIN, seen_by="model", unlabelled=UNLABELLED, **more),
    "carry-over": lambda **more: carry_over(example("list"), tree(4), tree(3), UNLABELLED, **more),
    "gibbs": lambda **more: certify_gibbs(VOTES, VALID[1], [1, 3, 0], **more),
    "losses": lambda **more: certify_gibbs(
        losses=abs(VALID[0]).clip(0, 1) / 3, prior=["1/2", "1/4", "1/8"], **more
    ),
    "gaussian": gaussian,
}


@cache
def example(name):
    return ROUTES[name]()
