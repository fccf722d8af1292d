"""A two-class linear model as the average of a Gaussian posterior over linear classifiers."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb

from certified.claims.study import Study
from certified.core.exact.balls import ball, ends
from certified.core.exact.precision import working_precision
from certified.core.posterior import DeclaredPosterior
from certified.data.evidence.summarise import summarise
from certified.data.evidence.table import Array, Chunk, Table
from certified.data.evidence.weights import read_weights
from certified.data.sheets import vote_sheets
from certified.models.adapters.fitted import library_errors
from certified.models.adapters.linear import Linear, linear
from certified.models.adapters.rows import blocks
from certified.models.adapters.vote import short_slack
from certified.models.votes import ModelOnRows, refuse_unknown_labels
from certified.pipeline.measurement import Measurement
from certified.search.gaussian import LENGTHS, best_length

# μ·x/‖x‖ is rounded down to a multiple of 1/_STEPS, and to _FAR, so that few values need Arb.
_STEPS, _FAR = 2**11, 5


def measure_gaussian(given: ModelOnRows, study: Study, kl: Fraction | None = None) -> Measurement:
    """With `kl`, the posterior is that of an earlier certificate; otherwise it is searched."""
    refuse_unknown_labels(given.labels)
    model = linear(given.parts.final)
    positive = given.labels.of_rows == given.labels.of_outputs[1]
    signs = np.where(positive, 1.0, -1.0)
    cosines = signs * _cosines(given, model) - model.cosine_error
    earlier = next((length for length in LENGTHS if length**2 / 2 == kl), None)
    length = earlier or best_length(cosines, model.library_error, study.safe_delta, study.max_draws)

    classes = given.labels.output_names()
    outputs = signs * margins_below(cosines, length)
    chunk = Chunk(outputs[:, None], np.array(classes, dtype=object)[positive.astype(np.intp)])
    table = Table(1, lambda: iter([chunk]))
    # The slope of 2Φ − 1 is below 1.
    slack = short_slack(length * model.library_error)
    evidence = summarise(table, read_weights(None, 1), classes, 1, slack)
    posterior = DeclaredPosterior(length**2 / 2)
    sheets = partial(vote_sheets, replace(table, names=("posterior's output",)), evidence.coding)
    return Measurement.of(evidence, posterior, source=given.source, sheets=sheets)


def margins_below(cosines: Array, length: Fraction) -> Array:
    """A float at most 2Φ(length·c) − 1 for each cosine c."""
    scaled = np.nextafter(cosines * float(length * _STEPS), -np.inf)
    steps = np.floor(scaled).clip(-_FAR * _STEPS - 1, _FAR * _STEPS).astype(np.int64)
    distinct, places = np.unique(steps, return_inverse=True)
    with working_precision(64):
        root = arb(2).sqrt()
        lows = [ends((ball(Fraction(int(step), _STEPS)) / root).erf())[0] for step in distinct]
    values = np.array([math.floor(low * 2**40) / 2**40 for low in lows])
    return np.asarray(np.where(distinct < -_FAR * _STEPS, -1.0, values)[places])


def _cosines(given: ModelOnRows, model: Linear) -> Array:
    parts = []
    # A sparse row is much narrower than the model, and small blocks would only cost time.
    for span, block in blocks(given.rows, min(len(model.weights), 2**12)):
        predicted = given.model.predict_index(block)
        with library_errors():
            parts.append(model.cosines(given.parts.transform(block), predicted, span.start))
    return np.concatenate(parts)
