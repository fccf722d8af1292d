"""`certified verify --model`: running a saved model again."""

import hashlib
from pathlib import Path
from typing import Any

from certified.adapters.fingerprint import fingerprint
from certified.adapters.fitted import Fitted, fitted
from certified.adapters.saved import load_model, read_bytes
from certified.cli.certify_model import rows_and_labels
from certified.errors import AssumptionError, InputError
from certified.evidence.classes import class_name
from certified.models.labels import output_names
from certified.models.routes import certify_model
from certified.readers import ReadOptions
from certified.readers.options import DEFAULTS

_RECOMPUTED = ("kind", "voters", "prior", "features", "support", "kl", "slack")


def check_model(
    document: dict[str, Any],
    model: Path,
    data: Path | None = None,
    *,
    reading: ReadOptions = DEFAULTS,
    allow_pickle: bool = False,
) -> list[str]:
    """How the saved model, and what it gives on `data`, differ from the certificate."""
    source, content = document["model"].get("source"), read_bytes(model)
    if source is None:
        return ["the certificate names no saved model"]
    same_file = hashlib.sha256(content).hexdigest() == source.get("file")
    if same_file and data is None:
        return []
    loaded = fitted(load_model(content, model, allow_pickle))
    if not same_file and (difference := _difference(source, loaded)):
        return [f"{model} {difference}"]
    if data is None:
        return []
    rows, labels = rows_and_labels(loaded, data, reading)
    try:
        again = certify_model(
            loaded.model,
            rows,
            labels,
            seen_by=document["assumptions"]["seen_by"],
            classes=source.get("classes"),
            per_class="per_class" in document["claim"],
            max_draws=1,
            earlier=document["model"],
        ).to_dict()
    except AssumptionError as error:
        return [f"{model} cannot be certified on {data}: {error}"]
    differing = [
        f"{part}.{name}"
        for part, names in (("evidence", again["evidence"]), ("model", _RECOMPUTED))
        for name in names
        if again[part].get(name) != document[part].get(name)
    ]
    return [f"on {data} the model gives another {', '.join(differing)}"] if differing else []


def _difference(source: dict[str, Any], loaded: Fitted) -> str | None:
    if "digest" not in source:
        raise InputError("the certificate has no digest of the model's content to compare with")
    if fingerprint(loaded.model) != source["digest"]:
        versions = (
            f" (it was certified with {source['library']} {source['version']} and is loaded with "
            f"{loaded.version}, which may read it differently)"
        )
        changed = loaded.library == source["library"] and loaded.version != source["version"]
        return "is not the certified model" + (versions if changed else "")
    # The digest of LightGBM's trees leaves out the labels, as its text file does.
    own = output_names(loaded.outputs, None) or ()
    numbered = own == tuple(class_name(index) for index in range(len(own)))
    if loaded.library == "lightgbm" and not numbered and list(own) != source.get("classes"):
        return "has the certified trees, but other classes"
    return None
