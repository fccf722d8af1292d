"""`certified verify --model`: loading a saved model, and running it again."""

from dataclasses import fields, replace
from pathlib import Path

from certified.claims.contents import Contents
from certified.claims.formats import decode, encode
from certified.claims.version_1 import Json
from certified.claims.workflows import Selection
from certified.data.readers.options import ReadOptions
from certified.errors import AssumptionError, CertifiedError, InputError
from certified.models.adapters.fingerprint import fingerprint
from certified.models.adapters.fitted import Fitted, fitted
from certified.models.adapters.saved import load_model, read_bytes
from certified.models.features import read_rows
from certified.models.routes import measure_again
from certified.models.source import compare_source
from certified.models.stopping import stop_of
from certified.models.studies import study_of_saved_model
from certified.models.workflows.routes import work_again
from certified.verifier import Verdict, links
from certified.verifier.verdict import claim_sentence, unchecked

_BY_US = "This was checked by certified's own code, not the verifier."


def with_loaded_model(
    document: Json,
    of_bytes: Verdict,
    model: Path,
    data: Path | None,
    reading: ReadOptions,
    allow_pickle: bool,
) -> Verdict:
    """`of_bytes` is valid for the very file that was certified, and undecided for another."""
    certificate, same_file = decode(document), of_bytes.valid
    source = certificate.model.source
    if source is None:
        return of_bytes
    if not (same_file or source.digest):
        raise InputError("the certificate has no digest of the model's content to compare with")
    try:
        loaded = fitted(load_model(read_bytes(model), model, allow_pickle))
    except CertifiedError:
        if same_file and data is None:
            return of_bytes
        raise
    shown = {links.CONTENT, *of_bytes.shown}
    found = compare_source(loaded, source)
    # Another version of the library may hold the same file's content in other fields.
    comparable = loaded.version == source.version and fingerprint(loaded.model)
    if found.difference and same_file and not comparable:
        shown.remove(links.CONTENT)
        found = compare_source(loaded, replace(source, digest=None))
    verdict = replace(of_bytes, depth="arithmetic" if data is None else "evidence")
    if found.difference:
        return replace(verdict, status="invalid", reason=f"{model} {found.difference.rstrip('.')}.")
    rounds = certificate.workflow.rounds if isinstance(certificate.workflow, Selection) else None
    if rounds and rounds != getattr(stop_of(found.model.model), "rounds", None):
        return replace(
            verdict, status="invalid", reason=f"{model} does not have {rounds:,} rounds."
        )
    checked, reason = [*verdict.checked], links.FROM_SUMMARY
    if links.CONTENT in shown:
        checked.append(f"The saved model has the stated type, classes and content digest. {_BY_US}")
    if data is not None:
        if difference := _difference_on(data, reading, found.model, certificate):
            return replace(verdict, status="invalid", reason=f"{difference.rstrip('.')}.")
        checked.append(f"The saved model gives the certificate's evidence on {data}. {_BY_US}")
        shown, reason = shown | {links.SUMMARY, links.RUN}, links.FROM_EVIDENCE
    # The model shows what was decided for it, even if the certificate has no note of that.
    noted = replace(certificate.model, source=replace(source, type=found.type))
    return replace(
        verdict,
        status="valid",
        reason=f"{reason}.",
        claim=claim_sentence(encode(replace(certificate, model=noted))),
        checked=tuple(checked),
        unchecked=unchecked(document, shown),
    )


def _difference_on(
    data: Path, reading: ReadOptions, model: Fitted, certificate: Contents
) -> str | None:
    if certificate.study.questions:
        return _difference_in_study(data, reading, model, certificate)
    rows, labels = read_rows(model, data, reading)
    if certificate.workflow:
        worked, event = work_again(certificate, model.model, rows, labels), certificate.events[0]
        same = (worked.steps[0].digest, worked.steps[0].sample) == (event.digest, event.sample)
        same &= worked.sample.features == certificate.sample.features
        return None if same else f"on {data} the model gives other features, labels or counts"
    stated, study = certificate.model, certificate.study
    try:
        again = measure_again(model.model, rows, labels, certificate)
    except AssumptionError as error:
        return f"the model cannot be certified on {data}: {error}"
    # The source was compared already, and the rows do not show where new weights came from.
    found = replace(again.stated_model(study), source=stated.source, reweighted=stated.reweighted)
    differing = [
        f"{name}.{field.name}"
        for name, one, other in (
            ("evidence", again.stated_sample(study), certificate.sample),
            ("model", found, stated),
        )
        for field in fields(one)
        if field.compare and getattr(one, field.name) != getattr(other, field.name)
    ]
    return f"on {data} the model gives another {', '.join(differing)}" if differing else None


def _measured(study: Contents) -> dict[str, object]:
    """A warning is left out, as it may rest on an index or a column that only one table has."""
    return vars(study.sample) | {
        "readings": [text for text in study.sample.readings if text not in study.sample.warnings],
        "choice": study.chosen,
        "counts": [(event.scope, event.sample) for event in study.events],
    }


def _difference_in_study(
    data: Path, reading: ReadOptions, model: Fitted, certificate: Contents
) -> str | None:
    study, classes = (
        certificate.study,
        certificate.model.source and certificate.model.source.classes,
    )
    again = study_of_saved_model(model, data, reading, study, classes, None).contents
    one, other = map(_measured, (again, certificate))
    differing = [name for name in one if one[name] != other[name]]
    return f"on {data} the model gives other {', '.join(differing)}" if differing else None
