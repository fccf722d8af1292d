"""A model with its rows and labels: what every route starts from."""

from dataclasses import dataclass

from certified.claims.contents import Source
from certified.models.adapters.fitted import Fitted
from certified.models.adapters.pipelines import Unwrapped
from certified.models.adapters.rows import Rows
from certified.models.labels import Labels


@dataclass(frozen=True)
class ModelOnRows:
    """`source` is the certificate's `model.source`."""

    model: Fitted
    parts: Unwrapped
    rows: Rows
    labels: Labels
    source: Source
