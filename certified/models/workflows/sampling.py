"""Sampling a posterior's loss on the rows: each draw of the weights gets a batch of its own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from certified.data.evidence.table import Array, as_array
from certified.errors import AssumptionError, CertifiedError, InputError
from certified.models.adapters.fitted import brief
from certified.models.adapters.rows import Rows, pick
from certified.models.workflows.tensors import Network
from certified.system.progress import waiting

_PROBED_ROWS, _PROBED_DRAWS = 128, 8
_NOISE = 0.02


@dataclass(frozen=True)
class Sampler:
    """`places` are the rows that count. `mean` and `std` are flat."""

    function: Callable[[Any, Any, Any], Any]
    rows: Rows
    targets: Rows
    places: Array
    network: Network
    mean: Array
    std: Array

    def batch_means(self, draws: int, batch: int, seed: int) -> Array:
        """Independent, given the rows, and each with the posterior's loss on them as its mean."""
        self._probe()
        generator, means = np.random.default_rng(seed), np.empty(draws)
        with waiting(f"Sampling {draws:,} draws", draws) as advance:
            for draw in range(draws):
                weights = generator.standard_normal(len(self.mean))
                weights *= self.std
                weights += self.mean
                losses = self._losses(weights, generator.choice(self.places, batch))
                means[draw] = math.fsum(losses.tolist()) / batch
                advance(1)
        return means

    def _losses(self, weights: Array, places: Array) -> Array:
        given = (
            self.network.with_values(weights),
            pick(self.rows, places),
            pick(self.targets, places),
        )
        try:
            losses = as_array(self.function(*given), "the losses").astype(np.float64)
        except (CertifiedError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"losses(weights, rows, labels) failed: {brief(error)}") from error
        if losses.shape not in ((len(places),), (len(places), 1)):
            raise InputError(
                f"losses must return one number for each row, and not their mean, but for "
                f"{len(places)} rows it gave the shape {losses.shape}"
            )
        losses = losses.reshape(-1)
        if (outside := ~((losses >= 0) & (losses <= 1))).any():
            raise InputError(
                f"the loss of row {places[outside.argmax()]} (from 0) is {losses[outside][0]}, but "
                "it must lie in [0, 1] for all weights and rows. Scale or clip it by limits that "
                "were fixed beforehand"
            )
        return losses

    def _probe(self) -> None:
        """Refuse a function that is random, mixes its rows, or ignores the weights."""
        generator = np.random.default_rng(0)
        places = generator.permutation(self.places)[:_PROBED_ROWS]
        usual, scale = self._losses(self.mean, places), abs(self.mean).max() + self.std.max()
        pairs = np.array_split(places, max(1, len(places) // 2))
        again = np.concatenate([self._losses(self.mean, pair) for pair in pairs])
        # A library sums in another order for another batch, which may tip one row.
        if np.count_nonzero(abs(again - usual) > _NOISE) > 1:
            raise AssumptionError(
                "the losses of the same rows and weights change when they are asked for again "
                "among other rows. Remove any randomness, as eval() does in torch, and whatever is "
                "computed from a whole batch"
            )
        for _ in range(_PROBED_DRAWS):
            wild = generator.standard_normal(len(self.mean)) * scale
            try:
                with np.errstate(all="ignore"):
                    if any((self._losses(w, places) != usual).any() for w in (wild, -wild)):
                        return
            except InputError:
                # Such weights may overflow, which shows that they are used.
                return
        raise AssumptionError(
            "losses gives the same result for very different weights, so it seems to use weights "
            "of its own. It must predict with those that it is given"
        )
