"""A certificate's `model.source`: which function it is about, and whether a model is that one."""

from collections.abc import Sequence
from dataclasses import dataclass

from certified.claims.contents import Source
from certified.data.evidence.classes import class_name
from certified.errors import InputError
from certified.models.adapters import lightgbm_trees, xgboost_models
from certified.models.adapters.fingerprint import fingerprint, lasting_fingerprint
from certified.models.adapters.fitted import Fitted, fitted, is_booster, is_xgboost_classifier
from certified.models.adapters.pipelines import unwrap
from certified.models.labels import is_numbered, labels_of_outputs

_NAMES_SHOWN, _NAME_LENGTH = 5, 24


@dataclass(frozen=True)
class Comparison:
    """`difference` completes a sentence about the model, and is None if it is the certified one.

    `model` is in the form that the certificate names, where a library has two. `type` is its
    `source.type` with every note, which a certificate of an earlier release may lack.
    """

    model: Fitted
    type: str
    difference: str | None


def source_of(model: Fitted, outputs: Sequence[str] | None, file: str | None, new: bool) -> Source:
    classes, digest = tuple(outputs) if outputs else None, lasting_fingerprint(model.model)
    return Source(model.library, model.version, _type(model, outputs), new, classes, digest, file)


def compare_source(model: Fitted, source: Source) -> Comparison:
    """Compare the `library`, `type`, `classes` and any `digest`. The file's bytes are not here."""
    if model.library != source.library or not _has_digest(model, source.digest):
        changed = model.library == source.library and model.version != source.version
        versions = (
            f" (it was certified with {source.library} {source.version} and is loaded with "
            f"{model.version}, which may read it differently)"
        )
        difference = "is not the certified model" + (versions if changed else "")
        return Comparison(model, _type(model, None), difference)
    stated, classes = source.type, source.classes
    try:
        named = _in_form(model, stated.partition(" (")[0])
        outputs = labels_of_outputs(named, classes)
        if named is not model and not is_numbered(model):
            labels_of_outputs(model, classes)
    except InputError as error:
        return Comparison(model, _type(model, None), f"does not fit the certificate: {error}")
    full = _type(named, outputs)
    if (outputs is None) != (classes is None):
        return Comparison(named, full, "has other classes than the certificate lists")
    if _is_stated(named, outputs, source):
        return Comparison(named, full, None)
    return Comparison(named, full, f"is a {full}, but the certificate is about a {stated!r}")


def _has_digest(model: Fitted, digest: str | None) -> bool:
    return digest in (None, fingerprint(model.model)) or digest == lasting_fingerprint(model.model)


def _in_form(model: Fitted, name: str) -> Fitted:
    """A Booster and its wrapper have one digest, and either may have saved the file."""
    if is_booster(model.model, "xgboost") and name in xgboost_models.CLASSIFIERS:
        return fitted(xgboost_models.as_classifier(model.model))
    if is_xgboost_classifier(model.model) and name == "Booster":
        return fitted(model.model.get_booster())
    if model.library == "lightgbm" and name == "Booster" and hasattr(model.model, "booster_"):
        return fitted(model.model.booster_)
    return model


def _is_stated(model: Fitted, outputs: Sequence[str] | None, source: Source) -> bool:
    stated = source.type
    name = stated.partition(" (")[0]
    if is_booster(model.model, "lightgbm") and name == "LGBMClassifier":
        # LightGBM's text keeps no labels, so nothing shows what the wrapper called its outputs.
        return bool(stated == name or stated.startswith(f"{name} (its output"))
    is_xgboost = is_xgboost_classifier(model.model)
    if name not in (xgboost_models.CLASSIFIERS if is_xgboost else [type(model.model).__name__]):
        return False
    if stated == _type(model, outputs, name):
        return True
    # Nor does its digest cover them: without a file, other labels are another model.
    relabelled = model.library == "lightgbm" and not is_numbered(model) and source.file is None
    # The first release wrote no notes, and never named XGBoost's Booster.
    return stated == name and not relabelled and not is_booster(model.model, "xgboost")


def _type(model: Fitted, outputs: Sequence[str] | None, name: str | None = None) -> str:
    """The class's name, and in parentheses whatever was decided beyond the model's own predict."""
    final = unwrap(model.model).final
    notes = []
    if is_xgboost_classifier(final) or is_booster(model.model, "xgboost"):
        notes += xgboost_models.notes(final)
    elif is_booster(model.model, "lightgbm"):
        notes.append(lightgbm_trees.rule(final))
    if outputs is not None and model.outputs is not None:
        pairs = zip(map(class_name, model.outputs), outputs, strict=True)
        if renamed := [(str(own), given) for own, given in pairs if own != given]:
            owns, givens = (_listed(names) for names in zip(*renamed, strict=True))
            more = len(renamed) - _NAMES_SHOWN
            rest = f", and {more:,} more as the certificate lists them" if more > 0 else ""
            notes.append(f"its output{'s' * (len(renamed) > 1)} {owns} named {givens}{rest}")
    return (name or type(model.model).__name__) + (f" ({'; '.join(notes)})" if notes else "")


def _listed(names: Sequence[str]) -> str:
    def shown(name: str) -> str:
        short = name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH - 3]}..."
        # Which characters are printable depends on Python's version, and a note must not.
        plain = "".join(" " if ord(c) < 32 or 127 <= ord(c) < 160 else c for c in short)
        return f'"{plain}"' if set(plain) & set(",;()") else plain

    return ", ".join(map(shown, names[:_NAMES_SHOWN]))
