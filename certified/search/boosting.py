"""AdaBoost over a table's columns, in its many-class form SAMME."""

import math

import numpy as np

from certified.data.evidence.table import Array
from certified.search.floats import Floats
from certified.system.progress import track

_WEIGHT_SCALE = 10**9


def boost(losses: Array, classes: int, allowed: Array, rounds: int) -> list[int]:
    """A whole weight for each voter, 0 where `allowed` is False. `losses` is voters × rows."""
    rivals = max(classes - 1, 1)
    weights, log_emphasis = np.zeros(len(losses)), np.zeros(losses.shape[1])
    with track("Boosting", rounds) as advance:
        for _ in range(rounds):
            emphasis = np.exp(log_emphasis - log_emphasis.max())
            emphasis /= emphasis.sum()
            best = int(np.argmin(np.where(allowed, losses @ emphasis.astype(np.float32), np.inf)))
            error = float(losses[best] @ emphasis)
            if not 0 < error < rivals / (rivals + 1) - 1e-9:
                # This voter is perfect, or none beats guessing.
                weights[best] += not weights.any()
                break
            step = math.log(rivals * (1 - error) / error)
            weights[best] += step
            log_emphasis += step * losses[best].astype(np.float64)
            advance(1)
    return whole_weights(weights)


def whole_weights(weights: Floats) -> list[int]:
    """Short, exact weights, so that the model that is saved is the model that is certified."""
    return [int(weight) for weight in np.round(weights / weights.sum() * _WEIGHT_SCALE)]
