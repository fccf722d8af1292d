"""A fitted CertifiedVoteClassifier as JSON. Its voters are stored only in its certificate."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from certified.core.exact.rounding import exact_text
from certified.core.theorems.code_prior import tree_mass
from certified.core.trees import Tree
from certified.data.evidence.classes import read_classes
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.pipeline.certificate import Certificate
from certified.system.files import PathLike, write_atomically

_FORMAT = "certified-vote-classifier"
_VERSION = 1
_MAX_TOTAL_WEIGHT = 2**53


def save(classifier: Any, path: PathLike) -> None:
    names = getattr(classifier, "feature_names_in_", None)
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "parameters": {
            "delta": exact_text(classifier.certificate_.delta),
            "max_voters": int(classifier.max_voters),
            "thresholds": int(classifier.thresholds),
        },
        "classes": np.array(classifier.classes_.tolist()).tolist(),
        "feature_names": None if names is None else names.tolist(),
        "certificate": classifier.certificate_.to_dict(),
    }
    write_atomically(path, json.dumps(document) + "\n")


def load_into(classifier: Any, path: PathLike) -> None:
    try:
        document = json.loads(Path(path).read_bytes())
        if (document["format"], document["version"]) != (_FORMAT, _VERSION):
            raise InputError(f"it is {document['format']} version {document['version']}")
        certificate = Certificate.load(dict(document["certificate"]))
        classes = np.array(document["classes"])
        features = certificate.model.features or 0
        stored = list(voters(certificate, classes))
        for tree, _, _ in stored:
            tree_mass(tree, features, len(classes))
        if not 0 < sum(abs(weight) for _, weight, _ in stored) < _MAX_TOTAL_WEIGHT:
            raise InputError("its weights are out of range")
        classifier.set_params(**document["parameters"])
        if document["feature_names"] is not None:
            classifier.feature_names_in_ = np.array(document["feature_names"], dtype=object)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a saved CertifiedVoteClassifier of version 1: {cause}"
        ) from None
    classifier.certificate_, classifier.classes_ = certificate, classes
    classifier.n_features_in_ = features


def voters(certificate: Certificate, classes: Array) -> Iterator[tuple[Tree, int, Array]]:
    """Each stump with its weight, and the position in `classes` of each class that it can name."""
    names = read_classes(classes, real=False)
    if tuple(sorted(names)) != certificate.sample.classes:
        raise InputError("its classes are not those of its certificate")
    position_of = {name: at for at, name in enumerate(names)}
    positions = np.array([position_of[name] for name in certificate.sample.classes])
    for voter in certificate.model.support:
        if voter.tree is None or voter.tree.scored_class is not None:
            raise InputError("one of its voters is not a stump")
        yield voter.tree, int(voter.weight.exact), positions
