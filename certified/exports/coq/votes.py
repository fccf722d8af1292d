"""A version 1 certificate: its lines, joined by `both_sides` and `per_class`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from certified.claims.contents import Contents
from certified.claims.study import Claim
from certified.core.exact.rounding import exact_text
from certified.exports.coq import effort, literals
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define, rational
from certified.exports.coq.rules import PROVERS
from certified.exports.coq.source import Export, Theorem, Uncovered, arithmetic, substituted, unique
from certified.exports.coq.trees import with_trees

CLASSES = ["(label : Row -> name)", "(classes : list name)", "(given : name -> distribution Row)"]


@dataclass(frozen=True)
class Placed:
    """A line's proof, at its place in the ledger. `group` counts the classes from 1."""

    proof: Proof
    claim: Claim
    group: int
    share: Fraction

    @property
    def suffix(self) -> str:
        return "_lower" * (self.claim.side == "lower") + f"_{self.group}" * (self.group > 0)

    @property
    def bound(self) -> str:
        return self.claim.side + f"_{self.group}" * (self.group > 0)

    def renamed(self, text: str, shared: Mapping[str, str]) -> str:
        names = {"bound": self.bound, **shared}
        if self.share != 1:
            names["delta"] = f"(delta * ({rational(self.share)}))%Q"
        if self.group:
            names["D"] = f"(given class_{self.group})"
            names["S"] = f"(of_class label class_{self.group} S)"
        return substituted(text, names)


def export(certificate: Contents) -> Export:
    lines, left_out = _placed(certificate)
    delta = exact_text(certificate.study.delta)
    blocks = [define("delta", "rational", rational(delta))]
    blocks += unique(text for line in lines for text in line.proof.model)
    observed, conclusions, defined = [], [], dict[tuple[int, str], str]()
    for line in lines:
        own, names = [], {}
        if line.group and line.claim.side == "upper":
            own += [define(f"class_{line.group}", "name", literals.name(line.claim.label or ""))]
        for text in line.proof.numbers:
            # The two sides of a class share what they define alike.
            old = re.findall(r"Definition (\w+)", text)[0]
            if (line.group, text) not in defined:
                defined[line.group, text] = old + line.suffix
                own += [text.replace(f"Definition {old}", f"Definition {old}{line.suffix}")]
            names[old] = defined[line.group, text]
        own += [define(line.bound, "rational", rational(certificate.bounds[line.claim]))]
        own += [arithmetic(f"arithmetic{line.suffix}", line.renamed(line.proof.check, names))]
        blocks += ["\n".join(own)]
        observed += [line.renamed(text, names) for text in line.proof.observed]
        conclusions += [line.renamed(line.proof.conclusion, names)]
    return Export(
        f"With probability at least 1 - {delta}, the true error is at most {certificate.upper}."
        + "\n    The other bounds below hold with it." * (len(lines) > 1),
        ["Lines", *(module for line in lines for module in line.proof.module.split())],
        blocks,
        _theorem(certificate, lines, unique(observed), conclusions),
        left_out,
        lambda most: (
            len(lines) ** 2 * effort.PER_PAIR_OF_LINES
            + sum(line.proof.seconds(most) for line in lines if _needs_work(certificate, line))
        ),
        max(event.witness.get("draws", 0) for event in certificate.events),
    )


def _needs_work(certificate: Contents, line: Placed) -> bool:
    return certificate.bounds[line.claim].exact != (line.claim.side == "upper")


def _placed(certificate: Contents) -> tuple[list[Placed], list[str]]:
    """A rule with several events for one claim gets one line, with their shares together."""
    if certificate.rule not in PROVERS:
        raise Uncovered(f"the theorem {certificate.rule}")
    groups = {label: place for place, label in enumerate([None, *certificate.labels])}
    shares, witnesses = dict[Claim, Fraction](), {}
    for event in certificate.events:
        shares[event.claim] = shares.get(event.claim, 0) + event.share.exact
        witnesses[event.claim] = event.witness
    lines, left_out = [], []
    for claim, share in shares.items():
        line = Line(
            certificate, claim.side, certificate.sample.summary(claim.label), witnesses[claim]
        )
        try:
            proof = with_trees(PROVERS[certificate.rule](line), certificate)
            lines += [Placed(proof, claim, groups[claim.label], share)]
        except Uncovered as gap:
            if claim.side == "upper":
                raise
            left_out += [str(gap)]
    return lines, unique(left_out)


def _theorem(
    certificate: Contents, lines: list[Placed], observed: list[str], conclusions: list[str]
) -> Theorem:
    proofs, classes = [line.proof for line in lines], len(certificate.labels)
    events = {line.claim.side: line.proof.event for line in lines}
    event = f"({events['upper']})"
    if certificate.study.interval:
        event = f"(both_sides {event} ({events.get('lower', 'unclaimed')}))"
    fixed = unique(binder for proof in proofs for binder in proof.fixed)
    setting = unique(text for proof in proofs for text in proof.setting)
    if classes:
        each = [substituted(text, {"D": "(given c)"}) for text in setting]
        setting += [f"(forall c, {text})" for text in each if text not in setting]
        setting += ["are_classes D label classes given"]
        fixed += CLASSES
        event = f"per_class label classes given {event}"
        names = "; ".join(f"class_{place + 1}" for place in range(classes))
        observed = [f"Permutation (found label classes S) [{names}]", *observed]
    valid = ", ".join(unique(f"@{proof.valid}" for proof in proofs))
    return Theorem(
        fixed=fixed,
        setting=setting,
        rows=certificate.sample.rows,
        good=f"{event} D (Q2R delta)",
        chosen=unique(binder for proof in proofs for binder in proof.chosen),
        observed=observed,
        conclusions=conclusions,
        is_likely=f"ledger_is_valid ltac:(eauto using {valid})",
        follows=["split_claims.", *(_step(certificate, line) for line in lines)],
    )


def _step(certificate: Contents, line: Placed) -> str:
    rows = f"of_the_class class_{line.group}" if line.group else "of_all_rows"
    steps = [rows] * bool(certificate.labels)
    steps += [f"on_the_{line.claim.side}_side"] * certificate.study.interval
    return (
        f"- {''.join(f'{step} likely. ' for step in steps)}eapply {line.proof.sound};"
        f" [exact arithmetic{line.suffix} | at_this_share likely | solve [eauto]..]."
    )
