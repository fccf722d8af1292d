"""The routes with one event: selection, compression and the Gibbs risk."""

from collections.abc import Sequence

from certified.claims.contents import Contents
from certified.claims.workflows import Compression, Selection
from certified.core.exact.rounding import exact_text
from certified.core.statistics import Count, GibbsLoss
from certified.exports.coq import effort, literals
from certified.exports.coq.literals import define, rational
from certified.exports.coq.source import Export, Theorem, arithmetic


def says(certificate: Contents) -> str:
    delta, quantity = exact_text(certificate.study.delta), certificate.quantity.words
    return f"With probability at least 1 - {delta}, the {quantity} is at most {certificate.upper}."


def stated(certificate: Contents, **integers: int) -> str:
    """The definitions of `delta`, `upper` and some integers."""
    numbers = {"delta": exact_text(certificate.study.delta), "upper": certificate.upper}
    lines = [define(name, "rational", rational(number)) for name, number in numbers.items()]
    return "\n".join(lines + [define(name, "Z", number) for name, number in integers.items()])


def count_of(certificate: Contents, place: int = 0) -> Count:
    sample = certificate.events[place].sample
    assert isinstance(sample, Count)
    return sample


def selection(certificate: Contents, route: Selection) -> Export:
    numbers = {"models": route.models, "chosen": route.chosen}
    if route.rounds is None:
        event, fixed = "binomial (wrong i)", ["(wrong : Z -> Row -> Prop)"]
        kind, model, observed = "selection", "wrong chosen", []
    else:
        event = "stopping most (fun r => binomial (wrong i r))"
        fixed = ["(wrong : Z -> Z -> Row -> Prop)", "(most : Z)"]
        kind, model, observed = "stopping", "wrong chosen rounds", ["(rounds <= most)%Z"]
        numbers["rounds"] = route.rounds
    event = f"selection models (fun i => {event})"
    return _picked(certificate, kind, numbers, fixed, event, [], model, observed)


def compression(certificate: Contents, route: Compression) -> Export:
    fixed = ["(wrong : list bool -> Row -> Prop)", "(most : Z)"]
    event = "compression most (fun code => binomial (wrong code))"
    observed = ["Z.of_nat (length code) = bits", "(bits <= most)%Z"]
    numbers = {"bits": route.bits}
    return _picked(
        certificate, "compression", numbers, fixed, event, ["code"], "wrong code", observed
    )


def _picked(
    certificate: Contents,
    kind: str,
    numbers: dict[str, int],
    fixed: Sequence[str],
    event: str,
    chosen: Sequence[str],
    model: str,
    observed: Sequence[str],
) -> Export:
    """The binomial bound on a `model` that the rows picked."""
    count = count_of(certificate)
    valid = (
        "selection_valid | apply stopping_valid | apply compression_valid | apply binomial_valid"
    )
    theorem = Theorem(
        remark="[wrong] says where each model that could have been picked errs.",
        fixed=fixed,
        rows=count.rows,
        good=f"{event} D (Q2R delta)",
        chosen=chosen,
        observed=[*observed, f"has_count S ({model}) rows errors"],
        conclusions=[f"Pr D ({model}) <= Q2R upper"],
        is_likely=f"ledger_is_valid ltac:(repeat (first [apply {valid}]; intros))",
        follows=[f"eapply {kind}_line; [exact arithmetic | exact likely | eassumption..]."],
    )
    blocks = [
        stated(certificate, rows=count.rows, errors=count.hits, **numbers),
        arithmetic("arithmetic", f"check_{kind} rows delta {' '.join(numbers)} errors upper"),
    ]
    seconds = effort.tail_seconds(count.hits)
    return Export(says(certificate), ["Workflows"], blocks, theorem, seconds=lambda _: seconds)


def gibbs(certificate: Contents) -> Export:
    sample, voters = certificate.events[0].sample, certificate.model.support
    assert isinstance(sample, GibbsLoss)
    theorem = Theorem(
        fixed=["Voter", "(loss : Voter -> Row -> R)", "(P : weighted Voter)"],
        setting=["(forall h, is_loss D (loss h))", "is_prior P"],
        rows=sample.rows,
        good="gibbs loss P D (Q2R delta)",
        chosen=["Q"],
        observed=[
            "is_posterior P Q",
            "has_weights P Q voters",
            "size S = IZR rows",
            "sample_risk loss Q S <= Q2R mean_loss",
        ],
        conclusions=["risk D loss Q <= Q2R upper"],
        is_likely="ledger_is_valid ltac:(now apply gibbs_valid)",
        follows=["eapply gibbs_line; [exact arithmetic | exact likely | eassumption..]."],
    )
    blocks = [
        stated(certificate, rows=sample.rows),
        define("mean_loss", "rational", rational(sample.mean)),
        literals.voters(voters),
        arithmetic("arithmetic", "check_gibbs rows delta voters mean_loss upper"),
    ]
    seconds = len(voters) * effort.PER_LOGARITHM
    return Export(says(certificate), ["Moments"], blocks, theorem, seconds=lambda _: seconds)
