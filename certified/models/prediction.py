"""Predicting with the classifier that a certificate is about, which may have new weights."""

from typing import Any

import numpy as np

from certified.claims.contents import Model
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.models.adapters.fingerprint import fingerprint
from certified.models.adapters.fitted import library_errors, model_and_rows
from certified.models.adapters.pipelines import unwrap
from certified.models.adapters.rows import blocks
from certified.models.adapters.vote import class_shares, parts_of
from certified.models.source import compare_source
from certified.models.votes import cells_per_row, certified_weights, vote_of


def predict_certified(given: Any, certified: Model, X: Any) -> Array:
    model, rows = model_and_rows(given, X)
    source = certified.source
    if source is None:
        raise InputError("the certificate is not about this model: it names no fitted model")
    found = compare_source(model, source)
    if found.difference or (source.digest is None and fingerprint(model.model)):
        cause = found.difference or "is not the certified model"
        raise InputError(f"the certificate is not about this model, which {cause}")
    model = found.model
    if not source.new_weights:
        return model.predict(rows)
    parts, outputs = unwrap(model.model), model.outputs or []
    vote = vote_of(model, parts, rows, described=certified.prior == "code")
    weights = parts_of(certified_weights(certified, vote))
    best = []
    for _, block in blocks(rows, cells_per_row(vote, len(outputs))):
        with library_errors():
            votes = vote.votes(parts.transform(block))
        best.append(class_shares(votes, weights, len(outputs)).argmax(axis=1))
    return np.asarray(np.array(outputs)[np.concatenate(best)])
