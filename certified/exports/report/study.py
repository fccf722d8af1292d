"""The frame of a study's page. Only `commands` takes a certificate that is not valid."""

from collections.abc import Iterator
from typing import NamedTuple

from certified.claims import study_wording as wording
from certified.claims.contents import Contents
from certified.exports.report import facts, tested


class Tone(NamedTuple):
    """The page's class, the notebook's colour, and the words on the tab and on every sheet."""

    css: str
    colour: str
    words: str


def tone(certificate: Contents) -> Tone:
    claims = certificate.claims
    if not certificate.met:
        return Tone("failed", "#d4622a", "FAIL: a goal is not shown to be met")
    if certificate.sample.warnings:
        return Tone("vacuous", "#c99a1c", "CAUTION: the rows look unfit for this claim")
    if any(wording.idle_settings(certificate.study)):
        return Tone("vacuous", "#c99a1c", "CAUTION: a setting under [about] has no effect")
    if any(map(wording.is_vacuous, claims)):
        return Tone("vacuous", "#c99a1c", "CAUTION: a claim would hold for every model")
    if any(wording.baseline(certificate, finding) for finding in claims):
        return Tone("vacuous", "#c99a1c", "CAUTION: a constant prediction would match a claim")
    has_goals = any(finding.met for finding in claims)
    return Tone("", "#3f7cb8", "PASS: every goal is met" if has_goals else "No goal was set")


def digests(certificate: Contents) -> Iterator[tuple[str, str]]:
    sample = certificate.sample
    yield "Study", certificate.study.digest
    for number, digest in enumerate(sample.digests, 1):
        yield "Columns read" + f", part {number}" * (len(sample.digests) > 1), digest
    if sample.features:
        yield "Features, in their order", sample.features
    for kind, _, digest in tested.fingerprints(certificate):
        yield f"Fingerprint of the {kind}", digest
    yield from facts.model_digests(certificate.model)
    yield from facts.attachment_digests(certificate)


def commands(certificate: Contents | None, file_name: str, bundled: bool) -> facts.Commands:
    deeper = []
    if certificate and certificate.model.source:
        deeper.append(facts.WITH_MODEL)
    elif certificate:
        parts = len(certificate.sample.digests) > 1
        flags = "--evidence PART1 --evidence PART2 …" if parts else "--evidence ROWS"
        deeper.append(("Also recount the rows. Add --labels FILE if the labels are apart.", flags))
    kinds = {file.is_model for file in certificate.attachments} if certificate else set()
    if True in kinds:
        deeper.append(("Also compare the model's file.", "--model FILE"))
    if False in kinds:
        deeper.append(facts.WITH_ATTACHMENT)
    if certificate:
        agreed = (
            "Also compare your own copy of the study that was agreed beforehand, or its digest."
        )
        deeper.append((agreed, "--study STUDY.toml"))
    return facts.checks(file_name, deeper, bundled)
