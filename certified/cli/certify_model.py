"""`certified certify --model`: a saved model and a feature file."""

import hashlib
from pathlib import Path
from typing import Any

from certified.adapters.fitted import Fitted, fitted
from certified.adapters.rows import Rows
from certified.adapters.saved import load_model, read_bytes
from certified.certificate.certificate import Certificate
from certified.cli.claim_flags import split_classes
from certified.evidence.table import Array
from certified.models.features import labels_of, rows_of
from certified.models.routes import certify_model
from certified.readers import ReadOptions, read_frame
from certified.readers.options import DEFAULTS
from certified.settings import read_seen_by


def certify_saved_model(
    data: Path,
    model: Path,
    *,
    seen_by: str | None,
    reading: ReadOptions = DEFAULTS,
    classes: str | None = None,
    allow_pickle: bool = False,
    weights: object = None,
    **options: Any,
) -> Certificate:
    """`classes` is separated by commas. `options` are those of `read_settings`."""
    read_seen_by(seen_by)
    content = read_bytes(model)
    loaded = fitted(load_model(content, model, allow_pickle))
    return certify_model(
        loaded.model,
        *rows_and_labels(loaded, data, reading),
        seen_by=seen_by,
        classes=split_classes(classes),
        weights=weights,
        file=hashlib.sha256(content).hexdigest(),
        **options,
    )


def rows_and_labels(model: Fitted, data: Path, reading: ReadOptions) -> tuple[Rows, Array]:
    frame = read_frame(data, reading)
    return rows_of(model, frame), labels_of(model, frame, str(data))
